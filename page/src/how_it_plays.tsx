// How the game is played well, how it feels, and whether real games look like the simulated ones.
import { signal, useSignal } from "@preact/signals";
import { Select, wordsOf } from "./inputs";
import type { Form, Value } from "./messages";
import { Asked } from "./questions";
import { latest, send } from "./server";

const LESSONS = wordsOf([
  [0.1, "a quick lesson"],
  [1, "a full lesson: three minutes"],
]);
const effort = signal<Value>(0.1);

function Playtests() {
  const [logs, picked] = [latest("logs") ?? [], useSignal<Value>(null)];
  const log = logs.find((name) => name === picked.value) ?? logs.find((name) => /log|test/i.test(name)) ?? logs[0];
  return (
    <Asked
      question="playtests"
      title="Do our real games look like this?"
      about="Save your playtest log in the game's folder: a spreadsheet with a row for each game, and any of the columns players, minutes, turns, winner and score."
      action="Check the log"
      details={{ log, effort: effort.value }}
      lacking={!log && "There is no other spreadsheet in the folder."}
    >
      {log && (
        <Select
          label="The log"
          words={wordsOf(logs.map((name) => [name, name]))}
          value={log}
          onPick={(value) => {
            picked.value = value;
          }}
        />
      )}
      <button type="button" onClick={() => send({ do: "again" })}>
        Look for logs again
      </button>
    </Asked>
  );
}

export function HowItPlays({ form }: { form: Form }) {
  const [hasChoices, details] = [form.strategies.length > 0, { effort: effort.value }];
  return (
    <>
      {hasChoices && (
        <div class="row wraps">
          <label for="lesson">For these answers a bot teaches itself the game, once, in</label>
          <Select
            id="lesson"
            label="How long it learns"
            words={LESSONS}
            value={effort.value}
            onPick={(value) => {
              effort.value = value;
            }}
          />
        </div>
      )}
      {hasChoices && (
        <Asked
          question="explain"
          title="How is it played well?"
          about="A few rules of thumb, and what each is worth."
          action="Find the rules of thumb"
          details={details}
        />
      )}
      <Asked
        question="feel"
        title="How does it feel?"
        about="Is it tense to the end, do the hopeless come back, and which choices matter?"
        action="Measure the tension"
        details={details}
      />
      <Playtests />
      {hasChoices && (
        <Asked
          question="learn"
          title="How good is the bot?"
          about="It is tested against the game's strategies. You can seat it under “Who plays”."
          action="Teach a bot"
          details={details}
        />
      )}
    </>
  );
}
