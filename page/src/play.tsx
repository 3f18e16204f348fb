// The designer takes a seat. A game is its number and the moves so far, so undo drops the last one.
import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { AboutTable, Board, diceFacesOf, Story } from "./board";
import { change, edits, isCurrent, valueIn } from "./edits";
import { Select } from "./inputs";
import type { Form, GameView, QuestionTold, Topics } from "./messages";
import { Card, Dated, Working } from "./parts";
import { Die, Face } from "./pieces";
import { latest, send } from "./server";

type Move = GameView["answers"][number];
type Seating = Pick<GameView, "number" | "seat" | "answers" | "with_hints">;

function play({ number, seat, answers, with_hints }: Seating): void {
  send({ do: "start", job: "table", details: { what: "play", number, seat, answers, with_hints } });
}

function linesOf(option: string, details: string): string[] {
  return [option, ...details.split(details.includes("; ") ? "; " : /[:,] /).filter(Boolean)];
}

type ChooseProps = { ask: QuestionTold; diceFaces: Set<string>; onMove: (move: Move) => void };

function Choose({ ask, diceFaces, onMove }: ChooseProps) {
  const flags = useSignal(ask.options.map(() => false));
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // The button that was pressed is gone, and the keyboard must not lose its place.
    if (document.activeElement === document.body) box.current?.querySelector("button")?.focus({ preventScroll: true });
  }, []);
  // The second click of a double-click would land on the next question.
  const move = (answer: Move, click: MouseEvent) => click.detail < 2 && onMove(answer);
  const press = (at: number, click: MouseEvent) => {
    if (ask.is_subset) flags.value = flags.value.with(at, !flags.value[at]);
    else move(at, click);
  };
  return (
    <div class="choose" ref={box}>
      <h3>{ask.text}</h3>
      {ask.is_subset && <p class="small">Click each that you want, or none, and then Done.</p>}
      <div class="row wraps options">
        {ask.options.map((option, at) => (
          <button
            type="button"
            key={at}
            class={ask.are_dice ? "holds-die" : ask.details[at] ? "piece" : ""}
            aria-pressed={ask.is_subset ? flags.value[at] : undefined}
            onClick={(click) => press(at, click)}
          >
            {ask.are_dice ? (
              <Die face={option} />
            ) : ask.details[at] ? (
              <Face lines={linesOf(option, ask.details[at])} diceFaces={diceFaces} />
            ) : (
              option
            )}
          </button>
        ))}
        {ask.is_subset && (
          <button type="button" class="main" onClick={(click) => move(flags.value, click)}>
            Done
          </button>
        )}
      </div>
      {ask.hints.length > 0 && (
        <div class="row wraps hints">
          <span class="small">{ask.about_hints}</span>
          {ask.hints.map((hint) => (
            <button type="button" class="link" key={hint.text} onClick={(click) => move(hint.answer, click)}>
              {hint.text}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function Seated({ table }: { table: Topics["play"] }) {
  const { scenes, question, ending } = table.told;
  const since = scenes.slice(0, -1).findLastIndex((scene) => scene.is_mine);
  return (
    <Dated of={table}>
      <div class="seated">
        <div>
          <Story scenes={scenes} />
          {!isCurrent(table) && <p>The rules have changed. Undo that to go on, or start a new game to play them.</p>}
          <fieldset class="bare" disabled={!isCurrent(table)}>
            {question ? (
              <Choose
                key={`${table.number} ${table.seat} ${table.answers.length}`}
                ask={question}
                diceFaces={diceFacesOf(table.told)}
                onMove={(move) => play({ ...table, answers: [...table.answers, move] })}
              />
            ) : (
              <p class="finding choose">{ending}</p>
            )}
            <div class="row wraps">
              <button
                type="button"
                disabled={!table.answers.length}
                onClick={() => play({ ...table, answers: table.answers.slice(0, -1) })}
              >
                Take back my move
              </button>
              <button
                type="button"
                disabled={!question}
                onClick={() => play({ ...table, with_hints: !table.with_hints })}
              >
                {table.with_hints ? "Hide the hints" : "Ask the learned bot"}
              </button>
              {!table.with_hints && <span class="small">The first time, it learns for up to three minutes.</span>}
            </div>
          </fieldset>
        </div>
        <Board told={table.told} scenes={scenes} since={since} seat={table.seat} />
      </div>
      <AboutTable table={table} />
    </Dated>
  );
}

export function Play({ form }: { form: Form }) {
  const table = latest("play");
  const chosen = useSignal(table?.seat ?? 1);
  const players = Math.min(Number(valueIn(form.players)), form.players.slider?.most ?? 0);
  const seat = Math.min(chosen.value, players);
  const seats = Array.from({ length: players }, (_, at) => ({ value: at + 1, label: `in seat ${at + 1}`, doc: "" }));
  const lineUp = (edits.value.strategy as string[] | undefined) ?? form.line_up;
  const start = () => play({ number: table ? table.number + 1 : 0, seat, answers: [], with_hints: false });
  return (
    <Card id="playing" title="Take a seat" about="Play against the bots. You see only what your seat may see.">
      <div class="row wraps">
        <button type="button" class="main" onClick={start}>
          New game
        </button>
        <Select
          label="My seat"
          words={seats}
          value={seat}
          onPick={(value) => {
            chosen.value = Number(value);
          }}
        />
        {players > 1 && lineUp.length === 1 && (
          <>
            <span>with bots that play</span>
            <Select
              label="The bots play"
              words={form.strategies}
              value={lineUp[0] ?? ""}
              onPick={(bot) => change({ strategy: form.line_up.join() === bot ? undefined : [String(bot)] })}
            />
          </>
        )}
      </div>
      {form.rules_told.length > 1 && (
        <details open={!table?.answers.length}>
          <summary>How it is played</summary>
          {form.rules_told.map((text) => (
            <p key={text}>{text}</p>
          ))}
        </details>
      )}
      {latest("status:table")?.doing !== "" && <Working job="table" about="play" />}
      {table && <Seated table={table} />}
    </Card>
  );
}
