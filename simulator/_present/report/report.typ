// The layout of a report. All words arrive as JSON, so none of them is ever read as markup.
#let data = json("data.json")
#let (text-scale, picture-scale) = json(bytes(sys.inputs.scale))
#let side-margin = 18mm
#let blue = rgb("#0072B2")
#let grey = luma(90)

#set document(title: data.title, author: "fairdice", date: none)
#set text(font: "DejaVu Sans", size: 9pt, ligatures: false, hyphenate: false)
#set par(leading: 0.62em, spacing: 0.95em)
#set page(paper: "a4", margin: (x: side-margin, top: 17mm, bottom: 20mm), footer: context {
  set text(7pt, grey)
  grid(columns: (1fr, auto), gutter: 8mm, data.footer, counter(page).display("1 / 1", both: true))
})
#show heading: it => block(above: 1.7em, below: 0.9em, sticky: true, text(1.15em, blue, it.body))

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
    block(fill: luma(242), inset: 7pt, width: 100%, breaking(60, text(font: "DejaVu Sans Mono", b.text)))
  } else if b.kind == "chart" {
    block(breakable: false, text(1.1em, raw(b.text, block: true)))
  } else if b.kind == "picture" {
    block(sticky: sticky, width: 100%, align(center, image(b.files.at(height), width: calc.min(scale, 1) * 100%)))
  } else {
    let sized(size) = text(size * 1em, breaking(24, table(
      columns: b.header.len(),
      align: (x, y) => if b.numeric.at(x) { right } else { left },
      inset: (x: 0.7em, y: 0.42em),
      stroke: (x, y) => (bottom: if y == 0 { 0.7pt + blue } else { 0.3pt + luma(205) }),
      table.header(..b.header.map(cell => text(weight: "bold", cell))),
      ..b.rows.flatten(),
    )))
    // A wide table gets smaller letters before its cells may wrap, or one would run into the next.
    block(breakable: b.rows.len() > 8, sticky: sticky and b.rows.len() <= 8, context {
      let fitting = 0.89 * (210mm - 2 * side-margin) / measure(sized(0.9)).width
      sized(calc.min(calc.max(fitting, 5.5pt / text.size), 0.9))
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
  let roomy = range(3).map(height => (1.15, height))
  let tight = (1.15, 1.1, 1.05, 1, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5).map(scale => (scale, -1))
  let fits = (roomy + tight).find(size => measure(block(width: page.width, first-page(..size))).height < page.height - 2pt)
  first-page(..if fits == none { tight.last() } else { fits })
})
#pagebreak()

#set text(9pt * text-scale)
#for b in data.rest {
  show-block(b, picture-scale)
  context [#metadata((here().page(), here().position().y / page.height)) <end>]
}
