package explorer

// pageTemplate is the page around an entry. Its policy forbids the browser every request.
const pageTemplate = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{{.Page.Title}}</title>
<style>
body { font: 16px/1.45 system-ui, sans-serif; color: #222; background: #fff; max-width: 56em; margin: 0 auto; padding: 0 12px 2em }
body { overflow-wrap: anywhere }
h1 { font-size: 1.15em; margin: 0.8em 0 0.5em }
h2 { font-size: 1.3em; margin: 0.6em 0 0.3em }
h2:first-letter { text-transform: uppercase }
a { color: #005a8e }
search { display: flex; gap: 0.5em }
input, button { font: inherit; padding: 0.45em 0.7em }
input { flex: 1; min-width: 0 }
#matches:empty { display: none }
#matches a { display: inline-block; padding: 0.3em 0.4em }
.pictures { display: flex; flex-wrap: wrap; gap: 1em 2em }
figure { flex: 1 1 20em; max-width: 27em; margin: 0 }
figcaption { white-space: pre-line; text-align: center; font-size: 0.9em }
figure > svg { display: block; width: 100% }
svg text { font-size: 12px; text-anchor: middle; dominant-baseline: central; fill: #222 }
svg text.weight { font-size: 11px }
svg a text { fill: #005a8e }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 0 0.9em; font-size: 0.8em }
.legend svg { width: 24px; height: 16px; vertical-align: middle; margin-right: 0.2em }
table { border-collapse: collapse; margin: 1em 0; font-size: 0.9em; font-variant-numeric: tabular-nums }
caption { text-align: left; font-style: italic; padding-bottom: 0.3em }
th, td { text-align: left; padding: 0.3em 0.9em 0.3em 0; border-bottom: 1px solid #ddd }
th { overflow-wrap: normal }
td.short { white-space: nowrap }
.table { overflow-x: auto }
footer { margin-top: 2em; border-top: 1px solid #ddd; color: #555; font-size: 0.85em }
</style>
<h1>{{.Page.Title}}</h1>
<search>
<input type="search" aria-label="Id" placeholder="The id of a {{.Contents.Noun}}" autocomplete="off" autocapitalize="off" spellcheck="false">
<button>Look up</button>
</search>
<p id="matches" role="status"></p>
<main></main>
<noscript><p>This page needs JavaScript.</p></noscript>
<footer>{{range .Page.About}}<p>{{.}}</p>{{end}}</footer>
<script type="application/json" id="contents">{{.Contents}}</script>
<script type="module">{{.Script}}</script>
</html>
`
