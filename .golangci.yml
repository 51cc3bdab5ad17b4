version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, normalized] # a package's name, and a value of --features
    errcheck:
      exclude-functions: [(*os.File).Close, (io.ReadCloser).Close, os.RemoveAll, fmt.Fprintln, fmt.Fprintf]
formatters:
  enable: [gofmt]
