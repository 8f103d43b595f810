#include "pack/kiln-pack-switches.h"

#include <pd-types.h>

/* Adds the switch, if any, that takes a thread from @before to @after at @time. */
static void
add_switch (GArray *switches,
            const KilnPack *pack,
            KilnStateChange before,
            KilnStateChange after,
            uint64_t time)
{
  bool was_waiting = before.state >= KILN_THREAD_READY;
  const KilnWait *wait =
      after.state >= KILN_THREAD_READY ? &pack->profile->waits[after.wait] : NULL;
  const KilnSample *sample = wait ? &pack->profile->samples[wait->sample] : NULL;
  KilnPackSwitch row = { time, after.thread, sample ? sample->comm : KILN_NONE,
                         sample ? sample->cpu : 0,
                         after.state == KILN_THREAD_RUNNING ? 0 : PD_MISC_SWITCH_OUT };

  /* Within a wait, the change is a waking, which is a sample. */
  if (!pack->threads[after.thread]
      || (wait ? was_waiting && before.wait == after.wait : before.state == after.state))
    return;
  if (wait && after.state == KILN_THREAD_READY && wait->ready_time == KILN_NO_TIME)
    row.misc |= PD_MISC_SWITCH_PREEMPTED;
  if (after.state == KILN_THREAD_ABSENT || (!wait && !was_waiting))
    row.misc |= PD_MISC_SWITCH_WITHOUT_WAIT;
  g_array_append_val (switches, row);
}

GArray *
kiln_pack_list_switches (const KilnPack *pack)
{
  const KilnProfile *profile = pack->profile;
  const KilnStateChange *changes = profile->state_changes;
  GArray *switches = g_array_new (FALSE, FALSE, sizeof (KilnPackSwitch));
  g_autofree KilnStateChange *states = g_new0 (KilnStateChange, profile->n_threads + 1);
  uint32_t next = 0;

  for (; next < profile->n_state_changes && changes[next].time < pack->start; next++)
    states[changes[next].thread] = changes[next];
  for (uint32_t i = 0; i < profile->n_threads; i++)
    add_switch (switches, pack, (KilnStateChange){ 0 }, states[i], pack->start);
  for (; next < profile->n_state_changes && changes[next].time <= pack->end; next++)
    {
      add_switch (switches, pack, states[changes[next].thread], changes[next], changes[next].time);
      states[changes[next].thread] = changes[next];
    }
  for (uint32_t i = 0; i < profile->n_threads; i++)
    add_switch (switches, pack, states[i], (KilnStateChange){ .thread = i }, pack->end);
  return switches;
}
