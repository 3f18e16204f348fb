// The answers that follow every change.
import { Lengths, Rates } from "./charts";
import { edits, hasLearner, isCurrent, labelOf, told } from "./edits";
import type { Form } from "./messages";
import { Card, Told } from "./parts";
import { Asked } from "./questions";
import { latest, send } from "./server";

const SETTINGS = ["players", "strategy", "mistakes", "games"];

function Baseline() {
  const [baseline, answer] = [latest("state")?.baseline, latest("change")];
  const pinned = Object.entries(baseline ?? {})
    .filter(([name]) => name !== "games")
    .map(([name, value]) => `${labelOf(name)}: ${told(name, value)}`);
  const about = `The baseline is ${pinned.length ? `what you pinned: ${pinned.join("; ")}` : "the game as you opened it"}. Both get the same dice.`;
  return (
    <Card id="change" title="What your change does" about={about}>
      {answer ? <Told result={answer} /> : <p>Change a rule to see its effect here.</p>}
      <div class="row wraps">
        <button type="button" onClick={() => send({ do: "pin", baseline: edits.value })}>
          Make these rules the baseline
        </button>
        {baseline && (
          <button type="button" onClick={() => send({ do: "pin", baseline: null })}>
            Unpin
          </button>
        )}
      </div>
    </Card>
  );
}

function Mechanics() {
  const answer = latest("impact");
  if (hasLearner()) {
    const about = "The learned bot adapts to each variant, which takes minutes.";
    return <Asked question="impact" title="What each mechanic does" about={about} action="Measure the mechanics" />;
  }
  return (
    <Card id="mechanics" title="What each mechanic does">
      {answer ? <Told result={answer} /> : <p class="quiet">This comes after the answer above.</p>}
    </Card>
  );
}

export function Answers({ form }: { form: Form }) {
  const [answer, change] = [latest("answer"), latest("change")];
  const hasChangedRules = Object.keys(edits.value).some((name) => !SETTINGS.includes(name));
  const backdrop = change?.backdrop;
  return (
    <>
      <Card id="answer" title="Is it fair, and how long does it last?">
        {!answer && <p class="quiet">The first answer takes some seconds, while the game is compiled.</p>}
        {answer?.glance && (
          <div data-sharp={answer.is_whole && isCurrent(answer)}>
            <Told result={answer} isBrief>
              <div class="pictures">
                {answer.glance.rates.map((chart, at) => (
                  <Rates key={at} chart={chart} backdrop={backdrop} />
                ))}
                <Lengths title={answer.glance.length_title} curve={answer.glance.lengths} backdrop={backdrop} />
              </div>
            </Told>
          </div>
        )}
      </Card>
      <Baseline />
      {hasLearner() && hasChangedRules && (
        <Asked
          question="run"
          title="With a bot that has learned your changes"
          about="The answers above come at once, since the bot plays changed rules as it learned the printed ones. After a large change it may play them badly."
          action="Give it a lesson"
        />
      )}
      {form.has_mechanics && <Mechanics />}
    </>
  );
}
