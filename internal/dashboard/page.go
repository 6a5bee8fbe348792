package dashboard

import (
	"crypto/rand"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"io/fs"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// An opening is what a page starts from: the root of a live dashboard, or else a job.
type opening struct {
	Root string `json:"root,omitempty"`
	Job  *view  `json:"job,omitempty"`
}

// WriteReport writes a page that holds a job.
func WriteReport(w io.Writer, j *Job) error { return writePage(w, opening{Job: newView(j)}) }

// writePage writes the one page that there is, with every file that it needs inside.
func writePage(w io.Writer, start opening) error {
	modules := map[string]string{}
	for _, name := range files("web/js/*.js") {
		modules[strings.TrimSuffix(path.Base(name), ".js")] = dataURL("text/javascript", name)
	}
	var styles strings.Builder
	for _, name := range files("web/*/*.css") {
		styles.WriteString(text(name))
	}
	// JSON spells out <, so no text in it can end its script element.
	imports, _ := json.Marshal(map[string]any{"imports": modules})
	data, err := json.Marshal(start)
	if err != nil {
		return err
	}
	_, err = strings.NewReplacer(
		"$NONCE", rand.Text(), "$ICON", dataURL("image/svg+xml", "web/icon.svg"), "$STYLES", styles.String(), "$IMPORTS", string(imports),
		"$LICENCE", text("web/uplot/LICENSE"), "$CHARTS", text("web/uplot/uPlot.iife.min.js"), "$OPENING", string(data),
	).WriteString(w, text("web/page.html"))
	return err
}

func files(pattern string) []string {
	names, _ := fs.Glob(web, pattern) // the patterns are ours
	return names
}

func text(name string) string {
	data, _ := web.ReadFile(name) // and so are the names
	return string(data)
}

func dataURL(mediaType, name string) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString([]byte(text(name)))
}
