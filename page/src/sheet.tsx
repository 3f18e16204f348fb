// The game's tables, whose numbers and dice can be edited.
import { followed, told, valueIn } from "./edits";
import { Input } from "./inputs";
import type { Control, Form, Grid } from "./messages";
import { Card, Dated } from "./parts";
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

function Table({ grid }: { grid: Grid }) {
  const isEditable = grid.rows[0]?.some((cell) => cell.control);
  const about = isEditable
    ? `From ${grid.source}. Change a number or dice here: your file stays as it is. For names, words and rows, edit the file and save it.`
    : `From ${grid.source}. To change it, name a file of your own in a study, and open that.`;
  return (
    <Card id={`grid-${grid.name}`} title={grid.label} about={about}>
      <div class="scrolls">
        <table class="grid">
          <thead>
            <tr>
              {grid.columns.map((column) => (
                <th key={column} scope="col">
                  {column.replaceAll("_", " ")}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {grid.rows.map((row, line) => (
              <tr key={line}>
                {row.map((cell, at) =>
                  cell.control ? (
                    <Cell key={at} control={cell.control} />
                  ) : (
                    <TextCell key={at} name={cell.name} text={cell.text} />
                  ),
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

export function Sheet({ form }: { form: Form }) {
  const answer = latest("answer");
  return (
    <>
      {form.grids.map((grid) => (
        <Table key={grid.name} grid={grid} />
      ))}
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
