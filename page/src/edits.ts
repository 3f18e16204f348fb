// The designer's edits. They show at once; the server keeps them, and tells other pages.
import { computed, effect, signal } from "@preact/signals";
import type { Control, Edits, Value } from "./messages";
import { latest, send } from "./server";

const ONE_GESTURE_MS = 700;
const page = Math.random().toString(36).slice(2);
const stamp = signal("");
let last = { name: "", at: 0, count: 0, game: "" };

export const edits = signal<Edits>({});
export const history = signal<Edits[]>([]);

effect(() => {
  const state = latest("state");
  const isOvertaken = state?.stamp?.startsWith(page) && state.stamp !== `${page}:${last.count}`;
  if (!state || isOvertaken) return;
  if (state.game !== last.game) history.value = [];
  last = { ...last, game: state.game };
  edits.value = state.edits;
  stamp.value = "";
});

export const controls = computed(() => {
  const form = latest("form");
  const cells = form?.grids.flatMap((grid) => grid.rows.flat().flatMap((cell) => cell.control ?? [])) ?? [];
  return new Map(
    (form ? [form.players, form.mistakes, ...form.options, ...cells] : []).map((control) => [control.name, control]),
  );
});

/** Whether a result is for the rules that the page shows. */
export function isCurrent(result: { revision: number }): boolean {
  const state = latest("state");
  return result.revision === state?.revision && (!stamp.value || stamp.value === state.stamp);
}

/** What a cell's formula gives after the edits, if that is something new. */
export function followed(name: string): Value | undefined {
  return name in edits.value ? undefined : latest("followed")?.cells[name];
}

export function valueIn(control: Control): Value {
  const given = control.name in edits.value ? (edits.value[control.name] as Value) : followed(control.name);
  return given === undefined ? control.base : given;
}

function put(next: Edits): void {
  last = { ...last, count: last.count + 1 };
  edits.value = next;
  stamp.value = `${page}:${last.count}`;
  send({ do: "edit", edits: next, stamp: stamp.value });
}

/** Undefined takes an edit away. One drag of a slider is one step to undo. */
export function change(changes: Partial<Edits>): void {
  const next = Object.fromEntries(
    Object.entries({ ...edits.value, ...changes }).filter(
      ([name, value]) => value !== undefined && value !== controls.value.get(name)?.base,
    ),
  ) as Edits;
  if ("players" in changes && Array.isArray(next.strategy) && next.strategy.length > 1) {
    const [lineUp, players] = [next.strategy, controls.value.get("players")];
    const length = Math.min(Number(next.players ?? players?.base), players?.slider?.most ?? 0);
    next.strategy = Array.from({ length }, (_, at) => lineUp[at] ?? lineUp.at(-1) ?? "");
  }
  if (JSON.stringify(next) === JSON.stringify(edits.value)) return;
  const name = Object.keys(changes).join();
  if (name !== last.name || Date.now() - last.at > ONE_GESTURE_MS) history.value = [...history.value, edits.value];
  last = { ...last, name, at: Date.now() };
  put(next);
}

/** Back to the printed rules, or to the default. */
export function reset(names: string[]): void {
  last = { ...last, name: "" };
  change(Object.fromEntries(names.map((name) => [name, controls.value.get(name)?.printed])));
  last = { ...last, name: "" };
}

export function undo(): void {
  const earlier = history.value.at(-1);
  if (!earlier) return;
  history.value = history.value.slice(0, -1);
  last = { ...last, name: "" };
  put(earlier);
}

export function told(name: string, value: Edits[string]): string {
  const words = name === "strategy" ? latest("form")?.strategies : controls.value.get(name)?.choices;
  const one = (item: Value) => words?.find((word) => word.value === item)?.label ?? String(item ?? "nothing");
  if (name === "mistakes") return `${Math.round(Number(value) * 100)}%`;
  if (name === "games") return Number(value).toLocaleString("en");
  return Array.isArray(value) ? value.map(one).join(", ") : one(value);
}

export function labelOf(name: string): string {
  return controls.value.get(name)?.label ?? { strategy: "Bots", games: "Games" }[name] ?? absentLabel(name);
}

/** Puts labels for the names of options and cells. A message about a line of code keeps the code's names. */
export function inPageWords(message: string): string {
  if (/\.py, line \d/.test(message)) return message;
  const byName = new Map([...controls.value].map(([name, { label }]) => [name.replace(/^players\.\d+\./, ""), label]));
  const labelled = message.replace(/[\p{L}\p{N}_+]+(?:\.[\p{L}\p{N}_+]+)*/gu, (name, at: number) => {
    const isCode = /[_.]/.test(name) || /^( must | cannot be |=)/.test(message.slice(at + name.length));
    return isCode && byName.has(name) ? `“${byName.get(name)}”` : name;
  });
  return labelled.replaceAll("”=", "” at ");
}

export function hasLearner(): boolean {
  const lineUp = (edits.value.strategy as string[] | undefined) ?? latest("form")?.line_up ?? [];
  return lineUp.some((name) => /^learned|\.bot(:|$)/.test(name));
}

/** Of an edit for another number of players, or for something that the files no longer have. */
function absentLabel(name: string): string {
  const [, count, option] = name.match(/^players\.(\d+)\.(.+)$/) ?? [];
  const twin = option && [...controls.value.values()].find((control) => control.name.split(".")[2] === option);
  if (twin) return twin.label.replace(/\d+ players?$/, `${count} player${count === "1" ? "" : "s"}`);
  const [, row, column] = name.replaceAll("_", " ").split(".");
  return `The ${column ? `${column} of ${row}` : name.replaceAll("_", " ")}, which your files no longer have`;
}
