// The questions that take a click, and seconds or minutes.
import { computed, effect, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Fix } from "./fix";
import { Select } from "./inputs";
import type { Form, Topics, Value } from "./messages";
import { Card, Told, Working } from "./parts";
import { latest, save, send } from "./server";
import { ValuesToTry } from "./values";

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

type Question =
  "sweep" | "choices" | "matchups" | "setups" | "learn" | "explain" | "feel" | "playtests" | "impact" | "run" | "tune";

export function ask(question: Question, details: object): void {
  send({ do: "start", job: "ask", details: { question, ...details } });
}

export function sweep(name: string): void {
  swept.value = { name, values: "" };
  location.hash = "explore";
  scrollTo(0, 0);
  ask("sweep", { vary: { [name]: "" } });
}

function Found({ finding }: { finding: Topics[`finding:${Question}`] }) {
  const { fix, pictures, splits } = finding;
  return (
    <>
      {fix && <Fix fix={fix} finding={finding} />}
      <Told result={finding}>
        {splits.length > 0 && (
          <div class="row wraps">
            Show the figures for each value of
            {splits.map(({ value, label }) => (
              <button type="button" key={label} onClick={() => ask("setups", { by: value })}>
                {label}
              </button>
            ))}
          </div>
        )}
        <div class="pictures">
          {pictures.map((picture) => (
            <figure key={picture.png} class={picture.is_wide || pictures.length === 1 ? "wide" : ""}>
              <img src={`data:image/png;base64,${picture.png}`} alt="A chart of the figures in the table below" />
              {picture.note && <figcaption class="small">{picture.note}</figcaption>}
            </figure>
          ))}
        </div>
        {finding.screen.table.length > 0 && (
          <button type="button" class="link" onClick={() => save(finding.table)}>
            Download every figure (.csv)
          </button>
        )}
      </Told>
    </>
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
  const control = controls.find(({ name }) => name === swept.value.name) ?? controls[0] ?? form.players;
  const { name } = control;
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
      <ValuesToTry
        label="Values to try"
        choices={control.choices}
        example={
          name === "mistakes"
            ? "0% to 50%"
            : control.is_text
              ? "1d6, 2d6"
              : `${control.slider?.low} to ${control.slider?.high}`
        }
        values={swept.value.values}
        onType={(values) => {
          swept.value = { name, values };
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
      <Asked
        question="setups"
        title="Set-ups"
        about="Does the deal or the starting position tip the game?"
        action="Look at the set-ups"
      />
    </>
  );
}
