// The questions that take a click, and seconds or minutes.
import { computed, effect, signal, useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { change, isCurrent } from "./edits";
import { Select } from "./inputs";
import type { Form, Topics, Value } from "./messages";
import { Card, Told, Working } from "./parts";
import { latest, save, send } from "./server";

const EFFORTS = [
  { value: 0.1, label: "a quick lesson (effort 0.1)", doc: "" },
  { value: 1, label: "the usual one, up to three minutes", doc: "" },
];
const swept = signal({ name: "", values: "" });
const game = computed(() => latest("state")?.game);

export function whenAnotherGameOpens(forget: () => void) {
  effect(() => {
    if (game.value) forget();
  });
}

whenAnotherGameOpens(() => {
  swept.value = { name: "", values: "" };
});

type Question = "sweep" | "choices" | "matchups" | "learn" | "impact" | "tune";

function ask(question: Question, details: object): void {
  send({ do: "start", job: "ask", details: { question, ...details } });
}

export function sweep(name: string): void {
  swept.value = { name, values: "" };
  location.hash = "explore";
  scrollTo(0, 0);
  ask("sweep", { vary: { [name]: "" } });
}

function Found({ finding }: { finding: Topics[`finding:${Question}`] }) {
  const { fix, pictures } = finding;
  return (
    <Told result={finding}>
      {fix && (
        <button
          type="button"
          class={fix.meets_targets ? "main" : ""}
          disabled={!isCurrent(finding)}
          onClick={() => change(fix.edits)}
        >
          {fix.meets_targets ? "Apply this fix" : "Apply the nearest, though it misses"}
        </button>
      )}
      <div class="pictures">
        {pictures.map((picture) => (
          <figure key={picture.png} class={picture.is_wide || pictures.length === 1 ? "wide" : ""}>
            <img src={`data:image/png;base64,${picture.png}`} alt="A chart of the figures in the table below" />
            {picture.note && <figcaption class="small">{picture.note}</figcaption>}
          </figure>
        ))}
      </div>
      <button type="button" class="link" onClick={() => save(finding.table)}>
        Download every figure (.csv)
      </button>
    </Told>
  );
}

type AskedProps = {
  question: Question;
  title: string;
  about: string;
  action: string;
  details?: object;
  lacking?: string | false; // What must be filled in first.
  children?: ComponentChildren;
};

export function Asked({ question, title, about, action, details = {}, lacking, children }: AskedProps) {
  const finding = latest(`finding:${question}`);
  const submit = (event: Event) => {
    event.preventDefault();
    ask(question, details);
  };
  return (
    <Card id={question} title={title} about={about}>
      <form class="row wraps" onSubmit={submit}>
        {children}
        <button type="submit" class="main" disabled={Boolean(lacking)}>
          {action}
        </button>
        {lacking && <span class="quiet">{lacking}</span>}
      </form>
      <Working job="ask" about={question} />
      {finding && <Found finding={finding} />}
    </Card>
  );
}

function Sweep({ form }: { form: Form }) {
  const controls = [...form.options, form.players, ...(form.strategies.length ? [form.mistakes] : [])];
  const words = controls.map((control) => ({ value: control.name, label: control.label, doc: "" }));
  const name = (controls.find((control) => control.name === swept.value.name) ?? controls[0] ?? form.players).name;
  const pick = (value: Value) => {
    swept.value = { name: String(value), values: "" };
  };
  return (
    <Asked
      question="sweep"
      title="Sweep a rule"
      about="How do the answers move as one rule does?"
      action="Sweep"
      details={{ vary: { [name]: swept.value.values } }}
    >
      <Select label="The rule to sweep" words={words} value={name} onPick={pick} />
      <input
        aria-label="Values to try"
        placeholder="values, as in 5..12"
        value={swept.value.values}
        onInput={(event) => {
          swept.value = { name, values: event.currentTarget.value };
        }}
      />
    </Asked>
  );
}

function Learn() {
  const effort = useSignal<Value>(0.1);
  const about = "A bot teaches itself these rules. Afterwards, seat it under “Who plays”.";
  return (
    <Asked
      question="learn"
      title="How does good play go?"
      about={about}
      action="Teach a bot"
      details={{ effort: effort.value }}
    >
      <Select
        label="How long it learns"
        words={EFFORTS}
        value={effort.value}
        onPick={(value) => {
          effort.value = value;
        }}
      />
    </Asked>
  );
}

export function Explore({ form }: { form: Form }) {
  const hasChoices = form.strategies.length > 0;
  return (
    <>
      <Sweep form={form} />
      {hasChoices && (
        <Asked
          question="choices"
          title="Cards and moves"
          about="Which are too strong, traps, or never used?"
          action="Rank them"
        />
      )}
      {form.has_roles && (
        <Asked
          question="matchups"
          title="Match-ups"
          about="Which character beats which? In games with as many players as you have set."
          action="Play each pair"
        />
      )}
      {hasChoices && <Learn />}
    </>
  );
}
