// Things on a table: dice, cards and tokens.
import type { Piece } from "./messages";

export type Faces = Record<string, string[]>;
// For each number, its pips in a square of nine places.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const HUES = 12;

/** Equal words get the same colour, so that a die is quickly matched with a card. The word itself always shows. */
function tint(word: string) {
  const hash = [...word].reduce((sum, letter) => (sum * 37 + (letter.codePointAt(0) ?? 0)) % 9973, 0);
  return { "--hue": (hash % HUES) * (360 / HUES) };
}

export function Die({ face }: { face: string }) {
  const pips = /^[1-6]$/.test(face) ? PIPS[Number(face) - 1] : undefined;
  if (!pips) {
    const isWord = !/^-?\d+$/.test(face);
    return (
      <span class={isWord ? "die word tinted" : "die word"} style={tint(face)}>
        {face}
      </span>
    );
  }
  return (
    <svg class="die" viewBox="0 0 12 12" role="img" aria-label={face}>
      {pips.map((at) => (
        <circle key={at} cx={3 + 3 * (at % 3)} cy={3 + 3 * Math.floor(at / 3)} r="1.1" />
      ))}
    </svg>
  );
}

export function Dice({ faces }: { faces: string[] }) {
  return (
    <span class="dice">
      {faces.map((face, at) => (
        <Die key={at} face={face} />
      ))}
    </span>
  );
}

/** Lines that are also faces of the game's dice are coloured like those. */
export function Face({ lines, diceFaces }: { lines: string[]; diceFaces: Set<string> }) {
  const [title, ...rest] = lines;
  return (
    <>
      <b>{title}</b>
      {rest.map((line, at) => (
        <small key={at} class={diceFaces.has(line) ? "tinted" : ""} style={tint(line)}>
          {line}
        </small>
      ))}
    </>
  );
}

export function Pieces({ pieces, faces, diceFaces }: { pieces: Piece[]; faces: Faces; diceFaces: Set<string> }) {
  if (!pieces.length) return <span class="quiet">none</span>;
  return (
    <span class="pieces">
      {pieces.map(({ kind, text, count }, at) =>
        kind === "die" ? (
          <Die key={at} face={text} />
        ) : kind === "back" ? (
          <span key={at} class="piece back">
            <span>{count} face down</span>
          </span>
        ) : (
          <span key={at} class={kind === "card" ? "piece" : "token"}>
            {kind === "card" ? <Face lines={faces[text] ?? [text]} diceFaces={diceFaces} /> : text}
            {count > 1 && <i class="count">×{count}</i>}
          </span>
        ),
      )}
    </span>
  );
}
