// Appended to an exported page: uses it as a reader would, and writes down what it then shows.
const seen = [];
const boxes = (selector = "") => [...document.querySelectorAll(`.box${selector}`)];
const names = (selector) => boxes(selector).map((box) => box.ariaLabel).join(",");
const find = (name) => boxes().find((box) => box.ariaLabel === name);
const rows = () => [...document.querySelectorAll("table:last-of-type tr:not([hidden]) .name")].map((cell) => cell.title).join(",");
const type = (text) => {
  document.querySelector("input").value = text;
  document.querySelector("input").dispatchEvent(new Event("input"));
};

seen.push(`lead ${document.querySelector("h1").textContent}`, `boxes ${names()}`);
find("parse").dispatchEvent(new MouseEvent("mousemove", { clientX: 50, clientY: 50 }));
seen.push(`tooltip ${document.getElementById("tooltip").innerText.replaceAll("\n", "|")}`);
find("parse").click();
seen.push(`zoomed ${names()} ${find("parse").style.width}`);
document.getElementById("reset").click();
type("^pa|IMG");
seen.push(`found ${names(":not(.unmatched)")}`, `rows ${rows()}`);
type("");
document.getElementById("invert").click();
seen.push(`inverted ${names()}`, `markup ${document.querySelectorAll("img, b").length}`);
document.body.textContent = seen.map((line) => `\n= ${line.replaceAll("<", "{").replaceAll(">", "}")}`).join("") + "\n";
