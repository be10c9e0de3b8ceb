$schema: https://json-schema.org/draft/2020-12/schema
description: How figures are drawn. Changing these keys fits nothing again.
type: object
additionalProperties: false
properties:
  width:
    description: Width of a figure in inches (default 6.5).
    type: number
    minimum: 3
    maximum: 20
  height:
    description: Height of an ordinary figure in inches (default 4). Figures with many rows grow.
    type: number
    minimum: 2
    maximum: 20
  font:
    description: Name of an installed font, or serif, sans-serif or monospace (default DejaVu Sans).
    type: string
    minLength: 1
  font_size:
    description: Size of text in points (default 8).
    type: number
    minimum: 4
    maximum: 24
  formats:
    description: File formats written to figures/ (default png and pdf).
    type: array
    minItems: 1
    uniqueItems: true
    items:
      enum: [png, pdf, svg]
  dpi:
    description: Dots per inch of PNG files and of the page's images (default 150).
    type: integer
    minimum: 50
    maximum: 600
  max_detailed:
    description: >-
      How many combinations of dataset, features and protocol get their own ROC curves, grid maps
      and the like (default 12). The tables and the overview figures always hold them all.
    type: integer
    minimum: 0
