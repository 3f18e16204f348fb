// A game in play: its state, and its story.
import { useEffect, useRef } from "preact/hooks";
import type { GameView, Piece, SceneTold, SittingTold } from "./messages";
import { CommandFor, Notes, Warnings } from "./parts";
import { Dice, Pieces } from "./pieces";

type Spot = { now: string; before?: string; pieces?: Piece[] | null };
type BoardProps = { told: SittingTold; scenes: SceneTold[]; since: number; seat?: number | null };

/** The lines of the cards, in a game whose cards ask for the faces of its dice. */
export function diceFacesOf(told: SittingTold): Set<string> {
  const words = told.scenes.flatMap((scene) => scene.dice).filter((face) => !/^\d+$/.test(face));
  const lines = Object.values(told.faces).flatMap((face) => face.slice(1));
  return new Set(lines.some((line) => words.includes(line)) ? lines.filter((line) => !/\d/.test(line)) : []);
}

/** The state after the last scene, by group and name. `before` is from before scene `since`. */
function spotsAfter(scenes: SceneTold[], since: number): Map<string, Map<string, Spot>> {
  const groups = new Map<string, Map<string, Spot>>([["", new Map()]]);
  scenes.forEach((scene, at) => {
    for (const [group, name, now] of scene.changes) {
      const spots = groups.get(group) ?? new Map<string, Spot>();
      const old = spots.get(name);
      groups.set(group, spots);
      if (now === null) spots.delete(name);
      else spots.set(name, { ...old, now, before: at < Math.max(since, 1) ? now : old?.before });
    }
    for (const [group, name, pieces] of scene.pieces) Object.assign(groups.get(group)?.get(name) ?? {}, { pieces });
  });
  return groups;
}

function Spots({ spots, told }: { spots: [string, Spot][]; told: SittingTold }) {
  const diceFaces = diceFacesOf(told);
  return (
    <dl>
      {spots.map(([name, { now, before, pieces }]) => (
        <div key={name} class={`${pieces?.length ? "laid-out" : ""} ${now === before ? "" : "changed"}`}>
          <dt>{name.replace(/([^aeiosuxhz]e?)s (\d+)$/, "$1 $2")}</dt>
          <dd>
            {pieces ? <Pieces pieces={pieces} faces={told.faces} diceFaces={diceFaces} /> : now}
            {!pieces && now !== before && before && before.length < 12 && <span class="small"> (was {before})</span>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Board({ told, scenes, since, seat }: BoardProps) {
  const mine = `Seat ${seat}`;
  const groups = [...spotsAfter(scenes, since)].filter(([, spots]) => spots.size);
  const cardsIn = (spots: Map<string, Spot>) =>
    [...spots.values()].flatMap((spot) => spot.pieces ?? []).filter(({ kind }) => kind !== "token").length;
  // One's own cards come first, then the table, and then the seats.
  const rank = ([group, spots]: [string, Map<string, Spot>]) =>
    group === mine ? (cardsIn(spots) > 1 ? 0 : 2) : group ? 3 : 1;
  groups.sort((one, other) => rank(one) - rank(other));
  return (
    <div class="board">
      {groups.map(([group, spots]) => {
        // Beside cards and dice, a bare list of numbers is the rules' own bookkeeping.
        const hasPieces = [...spots.values()].some((spot) => spot.pieces);
        const isAside = ([, spot]: [string, Spot]) => hasPieces && !spot.pieces && /^(-?\d+, )+-?\d+$/.test(spot.now);
        const [main, aside] = [[...spots].filter((spot) => !isAside(spot)), [...spots].filter(isAside)];
        const hasCards = cardsIn(spots) > 1;
        const role = told.roles[group];
        return (
          <section key={group} aria-label={group || "The table"} class={!group ? "felt wide" : hasCards ? "wide" : ""}>
            <h3>
              {role ? `${role}, in ${group.toLowerCase()}` : group || "The table"}
              {group === mine && " (you)"}
            </h3>
            <Spots spots={main} told={told} />
            {aside.length > 0 && (
              <details>
                <summary>More numbers</summary>
                <Spots spots={aside} told={told} />
              </details>
            )}
          </section>
        );
      })}
    </div>
  );
}

export function Story({ scenes, remarks = {} }: { scenes: SceneTold[]; remarks?: Record<number, string> }) {
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [scenes]);
  return (
    <ol class="story" ref={list} aria-label="The story so far">
      {scenes
        .filter((scene, at) => scene.text || at > 0)
        .map((scene, at) => (
          <li key={at} class={scene.is_mine ? "mine" : ""}>
            <b>{scene.heading}.</b> {scene.text} <Dice faces={scene.dice} />
            {scene.heading.startsWith("Turn") && remarks[scene.turn] && <mark>{remarks[scene.turn]}</mark>}
          </li>
        ))}
    </ol>
  );
}

export function AboutTable({ table }: { table: GameView }) {
  return (
    <>
      <Warnings of={table.warnings} />
      <Notes of={[`Game ${table.number}: ${table.subject}.`, ...table.notes, table.why?.note ?? ""]} />
      {table.command && <CommandFor text={table.command} />}
    </>
  );
}
