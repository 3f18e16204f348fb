// What stays in sight on every tab: the main figures, and whether they can be trusted yet.
import { isCurrent } from "./edits";
import type { Job } from "./messages";
import { Trouble } from "./parts";
import { isConnected, latest, send } from "./server";

const JOBS: Job[] = ["preview", "refine", "ask", "table", "download"];

function State() {
  const [answer, status] = [latest("answer"), latest("status:preview") ?? latest("status:refine")];
  const [isFresh, isSharp] = [answer && isCurrent(answer), answer && isCurrent(answer) && answer.is_whole];
  const stop = () => {
    for (const job of ["preview", "refine"] as const) send({ do: "stop", job });
  };
  if (!isConnected.value) return null;
  if (status) {
    const doing = status.doing === "Playing" ? "" : status.doing;
    const what = isSharp ? "Measuring more" : isFresh ? "A first look; sharpening" : "Playing";
    return (
      <div class="state">
        <progress value={status.share ?? undefined} aria-label="Progress" />
        <span>
          {(!isSharp && doing) || what}…{status.seconds > 1 && ` ${status.seconds} s`}
        </span>
        <button type="button" onClick={stop}>
          Stop
        </button>
      </div>
    );
  }
  if (isSharp) return <div class="state">✓ Up to date</div>;
  return (
    <div class="state">
      <span>{isFresh ? "Stopped at a first look" : answer ? "These figures are old" : "No answer yet"}</span>
      <button type="button" onClick={() => send({ do: "again" })}>
        Try again
      </button>
    </div>
  );
}

export function Headlines() {
  const [answer, change] = [latest("answer"), latest("change")];
  const differences = (change?.revision === answer?.revision && change?.backdrop?.differences) || [];
  return (
    <div class="headlines">
      <dl class={answer && isCurrent(answer) ? "" : "old"}>
        {answer?.glance?.headlines.map(({ name, value, margin }) => {
          const difference = differences.find((each) => each.name === name);
          return (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {value} <span class="small">{margin}</span>
              </dd>
              <dd class="difference">
                {difference && (
                  <>
                    <b>{difference.value}</b> {difference.margin} <span>from the baseline</span>
                  </>
                )}
              </dd>
            </div>
          );
        })}
      </dl>
      <State />
    </div>
  );
}

export function Troubles() {
  const stuck = JOBS.map((job) => latest(`status:${job}`)?.stuck_at).find(Boolean);
  const problem = latest("problem:preview") ?? latest("problem:refine");
  const messages = [
    !isConnected.value && "The workbench has stopped. Your edits are kept: start it again, and use the new address.",
    stuck && `${stuck}: this has been running for a while. If it is a loop without an end, mend it and save the file.`,
    latest("state")?.warning,
  ];
  return (
    <div id="troubles" role="alert">
      {problem && <Trouble problem={problem} />}
      {messages.map(
        (text) =>
          text && (
            <p class="problem" key={text}>
              {text}
            </p>
          ),
      )}
    </div>
  );
}
