// The examiner's commands that need a form. Ids are made as a form opens, so sending it twice does no harm.
import { ask, choice, field, h, when, words } from "./dom.js";
import { newId } from "./link.js";
import { title } from "./lists.js";

const OUTCOMES = ["completed", "gave_up", "refused", "interrupted"].map((name) => [name, words(name)]);
const CONDITIONS = ["command", "copy"];

function details(test, traced) {
  const printed = traced || test.face ? "Printed circle, as traced" : "Printed circle, not traced yet";
  return [
    field("Participant code (never a name)", "participant", { value: test.participant ?? "" }),
    field("Visit", "visit", { value: test.visit ?? "" }),
    field("Target time", "target", { value: test.target ?? "11:10", pattern: "\\d{1,2}:\\d\\d", required: true }),
    choice("Sheet", "printed", [["", "Blank"], ["yes", printed]], test.printed ? "yes" : ""),
  ];
}

export function beginTest(page) {
  const test = newId();
  const open = page.view.test && !page.view.test.outcome;
  const warning = open && h("p.notice", {}, `The test of ${title(page.view.test)} will be recorded as interrupted.`);
  ask("Begin a test", [warning, details({}, page.view.traced)], "Begin", async (form) => {
    await page.command("begin_test", { ...form, test, printed: !!form.printed });
    page.go("");
  });
}

export function finishTest(page, { test }) {
  ask("Finish the test", choice("How did it end?", "outcome", OUTCOMES), "Finish", async ({ outcome }) => {
    await page.command("finish_test", { test, outcome });
    page.go(`/test/${test}`);
  });
}

export function recode(page, test) {
  const change = newId();
  const outcome = test.outcome && choice("Outcome", "outcome", OUTCOMES, test.outcome);
  ask("Edit details", [details(test, page.view.traced), outcome], "Save", (form) =>
    page.command("recode", { ...form, change, test: test.test, printed: !!form.printed }),
  );
}

export function signOff(page, { test, digest, signed }) {
  const note = h("p.quiet", {}, "This freezes the result as it is shown. Any later change makes a new version.");
  ask(`Sign off version ${signed.length + 1}`, [note, field("Signed by", "by", { required: true })], "Sign off", ({ by }) =>
    page.command("sign_off", { test, digest, by }),
  );
}

export function split(page, drawing, stroke) {
  const change = newId();
  const note = h("p", {}, "This stroke and all that follow it become a separate, unassigned drawing.");
  ask("Split the drawing", note, "Split", () => page.command("split", { change, drawing: drawing.id, stroke }));
}

export async function refile(page, { id: drawing }) {
  const change = newId();
  const { tests, unassigned } = await page.link.request("tests", { count: 30 });
  const places = tests.flatMap((test) =>
    CONDITIONS.filter((condition) => test.filed[condition] !== drawing).flatMap((condition) => {
      const [name, onto] = [`${title(test)}, ${when(test.began)}: ${condition}`, test.filed[condition]];
      const move = [onto ? `Replace ${name}` : `File as ${name}`, "move", { test: test.test, condition }];
      return onto ? [[`Join to ${name}`, "join", { onto }], move] : [move];
    }),
  );
  const options = [
    ["Leave unassigned", "move", {}],
    ...places,
    ...unassigned
      .filter((other) => other.drawing !== drawing)
      .map((other) => [`Join to unassigned ${other.drawing}, ${when(other.began)}`, "join", { onto: other.drawing }]),
  ];
  const menu = choice("Where does it belong?", "option", options.map(([text], index) => [index, text]));
  ask("Move or join this drawing", menu, "Apply", async ({ option }) => {
    const [, command, fields] = options[option];
    await page.command(command, { ...fields, change, drawing });
    page.go(`/drawing/${fields.onto ?? drawing}`);
  });
}
