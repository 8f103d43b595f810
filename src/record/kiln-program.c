#include "record/kiln-program.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define CANNOT_RUN 127
#define SIGNALLED 128

GStrv
kiln_program_make_environment (GStrv variables)
{
  GStrv environment = g_get_environ ();

  for (; *variables; variables++)
    {
      g_auto (GStrv) parts = g_strsplit (*variables, "=", 2);

      environment = g_environ_setenv (environment, parts[0], parts[1], TRUE);
    }
  return environment;
}

/* This runs after a fork, so it makes system calls only. */
G_GNUC_NORETURN static void
wait_and_run (const KilnRecordPlan *plan, const char *path, GStrv environment, int gate, int output)
{
  sigset_t none;
  char byte;

  for (int number = 1; number < SIGRTMIN; number++)
    if (signal (number, SIG_DFL) == SIG_IGN && number != SIGPIPE)
      signal (number, SIG_IGN);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  prctl (PR_SET_PDEATHSIG, SIGTERM);
  if (output >= 0)
    {
      dup2 (open ("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2 (output, STDOUT_FILENO);
      dup2 (output, STDERR_FILENO);
    }
  dup2 (gate, STDERR_FILENO + 1);
  closefrom (STDERR_FILENO + 2);
  if (read (STDERR_FILENO + 1, &byte, 1) == 1 && close (STDERR_FILENO + 1) == 0
      && (!plan->folder || chdir (plan->folder) == 0))
    execvpe (path, plan->command, environment);
  _exit (CANNOT_RUN);
}

bool
kiln_program_prepare (
    KilnProgram *program, const KilnRecordPlan *plan, GStrv variables, int output, GError **error)
{
  g_auto (GStrv) environment = kiln_program_make_environment (variables);
  g_autofree char *path = kiln_record_plan_find_program (plan);
  int ends[2] = { -1, -1 };
  pid_t pid = path && socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork () : -1;

  if (pid == 0)
    wait_and_run (plan, path, environment, ends[1], output);
  if (pid < 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      close (ends[0]);
    }
  else
    *program = (KilnProgram){ .pid = pid, .is_held = true, .gate = ends[0] };
  close (ends[1]);
  return pid > 0;
}

static void
close_gate (KilnProgram *program)
{
  if (program->is_held)
    close (program->gate);
  program->is_held = false;
}

void
kiln_program_release (KilnProgram *program)
{
  if (program->is_held)
    send (program->gate, "", 1, MSG_NOSIGNAL);
  close_gate (program);
}

int
kiln_program_convert_status (int status)
{
  return WIFEXITED (status) ? WEXITSTATUS (status) : SIGNALLED + WTERMSIG (status);
}

bool
kiln_program_poll (KilnProgram *program)
{
  int status = 0;

  if (program->pid && !program->has_ended && waitpid ((pid_t) program->pid, &status, WNOHANG) != 0)
    {
      program->has_ended = true;
      program->exit_status = kiln_program_convert_status (status);
      close_gate (program);
    }
  return program->has_ended;
}
