// The patient's page. It is never sent a label, which would be feedback.
import { Link, newId } from "./link.js";
import { HEARTBEAT_MS, Outbox } from "./outbox.js";
import { Pad } from "./pad.js";

const THANKS_MS = 5000;
const awayMs = 1000 * (Number(new URLSearchParams(location.search).get("away")) || 120);
const $ = (id) => document.getElementById(id);

/** The test and condition being drawn, or null. */
let sheet = null;
let target, face, timer;
let inkedAtAll = false;

const link = new Link({ pen: location.pathname.split("/").pop(), kiosk: "" }, () => ($("stale").hidden = false));
const outbox = new Outbox(link, answered);
const pad = new Pad($("pad"), {
  inked(samples, continues) {
    inkedAtAll = true;
    $("done").disabled = false;
    outbox.ink(sheet, samples, continues);
    watchForWalkAway();
  },
  lifted: () => outbox.lift(sheet),
});

function show(name) {
  for (const id of ["welcome", "task", "away", "thanks"]) $(id).hidden = id !== name;
}

function after(milliseconds, action) {
  clearTimeout(timer);
  timer = setTimeout(action, milliseconds);
}

/** The drawing is covered first, because a long pause may only be thought. */
function watchForWalkAway() {
  show("task");
  after(awayMs, () => {
    pad.lift();
    show("away");
    after(awayMs / 2, () => finish("interrupted"));
  });
}

function answered(command, fields, reply) {
  $("stale").hidden = !reply.error?.retry;
  if (command === "kiosk_start" && !reply.busy) {
    $("start").disabled = false;
    if (reply.error) return alert(reply.error.message);
    ({ target, face } = reply);
    inkedAtAll = false;
    begin(reply.test, reply.condition);
  } else if (command === "kiosk_ink" && sheet && fields.test === sheet.test && "open" in reply) {
    // The examiner may have moved things on from another screen.
    if (!reply.open) end("thanks");
    else if (reply.condition === "copy" && sheet.condition === "command") begin(sheet.test, "copy");
  }
}

function begin(test, condition) {
  pad.clear();
  sheet = { test, condition };
  if (face) circle(pad.pen, ...face);
  const draw = face ? "This circle is a clock. Put" : "Draw the face of a clock, put";
  $("instruction").textContent =
    condition === "copy" ? "Now copy this clock." : `${draw} in all the numbers, and set the hands to ${spoken()}.`;
  $("model").hidden = condition !== "copy";
  if (condition === "copy") drawModel();
  $("done").disabled = true;
  watchForWalkAway();
}

/** Tells the daemon that nothing is outstanding, and then gives the command. */
function conclude(command, fields) {
  pad.lift();
  outbox.send("kiosk_ink", sheet);
  outbox.send(command, { test: sheet.test, ...fields });
}

function finish(outcome) {
  conclude("finish_test", { outcome });
  end(outcome === "interrupted" ? "welcome" : "thanks");
}

function end(screen) {
  pad.clear();
  sheet = null;
  show(screen);
  after(THANKS_MS, () => show("welcome"));
}

function time() {
  const [hour, minute] = target.split(":").map(Number);
  return [hour % 12 || 12, minute];
}

function spoken() {
  const [hour, minute] = time();
  if (minute === 0) return `${hour} o'clock`;
  return minute <= 30 ? `${minute} past ${hour}` : `${60 - minute} to ${(hour % 12) + 1}`;
}

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.stroke();
}

function drawModel() {
  const [pen, middle, [hour, minute]] = [$("model").getContext("2d"), $("model").width / 2, time()];
  const at = (hours, share) =>
    [Math.sin, (angle) => -Math.cos(angle)].map((part) => middle * (1 + share * part((hours * Math.PI) / 6)));
  pen.reset();
  Object.assign(pen, { lineWidth: 8, lineCap: "round", lineJoin: "round", textAlign: "center", textBaseline: "middle" });
  pen.font = "600 64px system-ui, sans-serif";
  circle(pen, middle, middle, 0.97 * middle);
  for (let numeral = 1; numeral <= 12; numeral++) pen.fillText(numeral, ...at(numeral, 0.8));
  pen.beginPath();
  for (const point of [at(hour + minute / 60, 0.42), at(0, 0), at(minute / 5, 0.66)]) pen.lineTo(...point);
  pen.stroke();
}

$("start").onclick = () => {
  $("start").disabled = true;
  outbox.send("kiosk_start", { test: newId() });
};
$("done").onclick = () => {
  if (sheet.condition === "copy") return finish("completed");
  conclude("begin_drawing", { condition: "copy" });
  begin(sheet.test, "copy");
};
$("stop").onclick = () => confirm("Stop without finishing?") && sheet && finish(inkedAtAll ? "gave_up" : "refused");
$("resume").onclick = watchForWalkAway;
$("leave").onclick = () => finish("interrupted");
addEventListener("beforeunload", (event) => (sheet || outbox.holdsInk) && event.preventDefault());
setInterval(() => outbox.idle && outbox.send("kiosk_ink", sheet ?? { test: "none", condition: "command" }), HEARTBEAT_MS);
