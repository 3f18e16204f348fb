// The game's tables, whose cells can be edited, with each row's figures beside it.
import { Fragment } from "preact";
import { followed, isCurrent, told, valueIn } from "./edits";
import { Input } from "./inputs";
import type { Control, Form, Grid, Topics } from "./messages";
import { Card, Dated, Notes, Warnings, Working } from "./parts";
import { ask } from "./questions";
import { latest } from "./server";

function Cell({ control }: { control: Control }) {
  const isChanged = valueIn(control) !== control.printed;
  return (
    <td class={isChanged ? "changed" : ""}>
      <Input control={control} />
      {isChanged && <Was name={control.name} text={told(control.name, control.printed)} />}
    </td>
  );
}

function Was({ name, text }: { name: string; text: string }) {
  return <span class="small">{` ${followed(name) === undefined ? "" : "by its formula; "}was ${text}`}</span>;
}

function TextCell({ name, text }: { name: string; text: string }) {
  const now = followed(name);
  return now === undefined ? (
    <td>{text}</td>
  ) : (
    <td class="changed">
      {String(now)}
      <Was name={name} text={text} />
    </td>
  );
}

/** Those that have something for this table. */
function figuresBeside(grid: Grid) {
  return [latest("answer"), latest("finding:choices")].flatMap((result) =>
    (result?.beside_rows ?? [])
      .filter(({ cells }) => grid.row_names.some((name) => Object.hasOwn(cells, name)))
      .map((column) => ({ ...column, kind: result && isCurrent(result) ? "figure" : "figure stale" })),
  );
}

function Table({ grid }: { grid: Grid }) {
  const about = grid.row_names.length
    ? `From ${grid.source}. Change a cell here: your file stays as it is. For names, lists and rows, edit the file and save it.`
    : "To change it, name a file of your own in a study, and open that.";
  const figures = figuresBeside(grid);
  return (
    <Card id={`grid-${grid.name}`} title={grid.label} about={about}>
      <div class="scrolls sheet">
        <table class="grid">
          <thead>
            <tr>
              {grid.columns.map((column, at) => (
                <Fragment key={column}>
                  <th scope="col">{column.replaceAll("_", " ")}</th>
                  {at === 0 &&
                    figures.map(({ heading, kind }) => (
                      <th key={heading} scope="col" class={kind}>
                        {heading}
                      </th>
                    ))}
                </Fragment>
              ))}
            </tr>
          </thead>
          <tbody>
            {grid.rows.map((row, line) => (
              <tr key={line}>
                {row.map((cell, at) => (
                  <Fragment key={at}>
                    {cell.control ? <Cell control={cell.control} /> : <TextCell name={cell.name} text={cell.text} />}
                    {at === 0 &&
                      figures.map(({ heading, kind, cells }) => (
                        <td key={heading} class={kind}>
                          {cells[grid.row_names[line] ?? ""]}
                        </td>
                      ))}
                  </Fragment>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function remarkOn(found: Topics["finding:choices"] | null, hasFigures: boolean): string {
  if (!found) return "That is what a player loses who may never take it. A bot may first learn for some minutes.";
  if (!hasFigures) return "No choice offered these rows, so they have no worth to measure.";
  if (!isCurrent(found)) return "The struck-out figures are from before your last change.";
  return found.screen.warnings.length ? "Mind the warnings below the table." : "";
}

function Worths({ form }: { form: Form }) {
  const hasFigures = form.grids.some((grid) => figuresBeside(grid).some(({ heading }) => heading !== "Wins"));
  return (
    <div id="worths">
      <div class="row wraps">
        <button type="button" class="main" onClick={() => ask("choices", {})}>
          Measure each card's worth
        </button>
        <span class="quiet">{remarkOn(latest("finding:choices"), hasFigures)}</span>
      </div>
      <Working job="ask" about="choices" />
    </div>
  );
}

export function Sheet({ form }: { form: Form }) {
  const [answer, worths] = [latest("answer"), latest("finding:choices")];
  return (
    <>
      {form.strategies.length > 0 &&
        form.grids.some(
          (grid) => grid.row_names.length > 0 && !figuresBeside(grid).some(({ heading }) => heading === "Wins"),
        ) && <Worths form={form} />}
      {form.grids.map((grid) => (
        <Table key={grid.name} grid={grid} />
      ))}
      {worths && (
        <Card id="about-worths" title="About the worths">
          <Warnings of={worths.screen.warnings} />
          <Notes of={[worths.screen.subject, ...worths.screen.notes]} />
        </Card>
      )}
      {answer && (
        <Card id="in-short" title="The answer in short">
          <Dated of={answer}>
            <p class="finding">{answer.screen.finding.join(" ")}</p>
          </Dated>
        </Card>
      )}
    </>
  );
}
