// The layout of a report. All words arrive as JSON, so none of them is ever read as markup.
#let data = json("data.json")
#let (text-scale, picture-scale) = json(bytes(sys.inputs.scale))
#let side-margin = 18mm
#let blue = rgb("#0072B2")
#let grey = luma(90)
#let whole-rows = 30 // A table of up to so many rows is never split.

#set document(title: data.title, author: "fairdice", date: none)
#set text(font: data.fonts, size: 9pt, ligatures: false, hyphenate: false)
#set par(leading: 0.62em, spacing: 0.95em)
#set page(paper: "a4", margin: (x: side-margin, top: 17mm, bottom: 20mm), footer: context {
  set text(7pt, grey)
  grid(columns: (1fr, auto), gutter: 8mm, data.footer, counter(page).display("1 / 1", both: true))
})
#show heading: it => block(above: 1.5em, below: 0.8em, sticky: true, text(1.15em, blue, it.body))

// A word too long for its line or cell may break anywhere.
#let breaking(limit, body) = {
  show regex("\S{" + str(limit) + ",}"): it => it.text.clusters().map(box).join()
  body
}

#let show-block(b, scale, height: -1) = {
  let sticky = b.at("sticky", default: false)
  if b.kind == "heading" {
    heading(breaking(40, b.text))
  } else if b.kind == "paragraph" {
    block(sticky: sticky, breaking(60, {
      if b.lead != "" { text(weight: "bold", b.lead + " ") }
      b.text
    }))
  } else if b.kind == "small" {
    block(breaking(60, text(0.8em, grey, b.text)))
  } else if b.kind == "code" {
    block(fill: luma(242), inset: 7pt, width: 100%, breaking(60, text(font: ("DejaVu Sans Mono", ..data.fonts), b.text)))
  } else if b.kind == "picture" {
    block(sticky: sticky, width: 100%, align(center, image(b.files.at(height), width: calc.min(scale, 1) * 100%)))
  } else {
    let sized(size) = text(size * 1em, breaking(24, table(
      columns: b.header.len(),
      align: (x, y) => if b.numeric.at(x) { right } else { left },
      inset: (x: 0.7em, y: 0.42em),
      stroke: (x, y) => (bottom: if y == 0 { 0.7pt + blue } else { 0.3pt + luma(205) }),
      table.header(..b.header.map(cell => text(weight: "bold", cell))),
      ..b.rows.map(row => row.zip(b.numeric).map(((cell, numeric)) => if numeric { cell.replace(" ", "\u{a0}") } else { cell })).flatten(),
    )))
    // A table of numbers gets smaller letters before its cells may wrap, or one would run into the next.
    block(breakable: b.rows.len() > whole-rows, sticky: sticky, context {
      let fitting = 0.89 * (210mm - 2 * side-margin) / measure(sized(0.9)).width
      sized(calc.min(calc.max(fitting, if b.numeric.filter(own => not own).len() > 1 { 0.85 } else { 6.5pt / text.size }), 0.9))
    })
  }
}

#let first-page(scale, height) = {
  set text(9.6pt * scale)
  block(below: 0.9em, breaking(28, text(1.9em, blue, weight: "bold", data.title)))
  block(below: 1.5em, breaking(60, text(grey, data.subtitle)))
  for b in data.first { show-block(b, scale, height: height) }
}

// The first page stands alone: it takes the largest size at which all of it fits.
#layout(page => {
  let roomy = ((1.1, 0), (1.05, 0), (1, 0), (1, 1), (0.95, 1))
  let tight = (0.95, 0.92, 0.89, 0.86, 0.8, 0.7, 0.6, 0.5).map(scale => (scale, -1))
  let fits = (roomy + tight).find(size => measure(block(width: page.width, first-page(..size))).height < page.height - 2pt)
  first-page(..if fits == none { tight.last() } else { fits })
})

#set page(header: text(8pt, blue, data.header))
#set text(9pt * text-scale)
#for b in data.rest {
  show-block(b, picture-scale)
  context [#metadata((here().page(), here().position().y / page.height)) <end>]
}
