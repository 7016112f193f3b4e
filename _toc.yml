format: jb-book
root: book/intro
parts:
  - caption: Start here
    chapters:
      - file: book/00-tour
  - caption: Derivatives
    numbered: 2
    chapters:
      - file: book/01-fitting-a-line
      - file: book/02-vector-derivatives
      - file: book/03-identities
      - file: book/04-checking-a-gradient
  - caption: Solving
    numbered: 2
    chapters:
      - file: book/05-normal-equations
  # An unnumbered page is a part of its own. Parts with no caption read as one with the part above.
  - chapters:
      - file: book/linear-algebra
  - numbered: 2
    chapters:
      - file: book/06-gradient-descent
      - file: book/07-pseudoinverse
      - file: book/08-plane
      - file: book/09-projection
      - file: book/10-faster-descent
  - caption: Real data
    numbered: 2
    chapters:
      - file: book/11-floating-point
      - file: book/12-trusting-a-fit
      - file: book/13-beyond-the-line
      - file: book/14-your-own-data
  - caption: Beyond
    numbered: 2
    chapters:
      - file: book/15-beyond-least-squares
  - caption: Try it
    chapters:
      - file: book/calculator
      - file: book/playground
  - caption: Reference
    chapters:
      - file: book/identity-sheet
      - file: book/notation
      - file: book/api
      - file: book/assignments
        sections:
          - file: book/assignments/derivatives
          - file: book/assignments/normal-equations
          - file: book/assignments/gradient-descent
          - file: book/assignments/pseudoinverse
          - file: book/assignments/plane
      - file: book/instructors
