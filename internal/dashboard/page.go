package dashboard

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// mediaTypes stands in for the system's table, which some Windows machines have wrong.
var mediaTypes = map[string]string{".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

// opening is what a page is given to start from: the root of a live dashboard, or else a job.
type opening struct {
	Root string `json:"root,omitempty"`
	Job  *view  `json:"job,omitempty"`
}

// writePage writes the one page that there is. link gives the address of a file under web, and
// source is how a content security policy names all such addresses.
func writePage(w io.Writer, start opening, source string, link func(name string) string) error {
	modules := map[string]string{}
	scripts, _ := fs.Glob(web, "web/js/*.js") // the pattern is sound
	for _, name := range scripts {
		modules[strings.TrimSuffix(path.Base(name), ".js")] = link(name)
	}
	styles, _ := fs.Glob(web, "web/*/*.css")
	for i, name := range styles {
		styles[i] = fmt.Sprintf(`<link rel="stylesheet" href="%s">`, link(name))
	}
	// JSON spells out <, so no text in it can end its script element.
	imports, _ := json.Marshal(map[string]any{"imports": modules})
	data, err := json.Marshal(start)
	if err != nil {
		return err
	}
	hash := sha256.Sum256(imports)
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; script-src %[1]s 'sha256-%[2]s'; style-src %[1]s; img-src %[1]s; connect-src %[1]s",
		source, base64.StdEncoding.EncodeToString(hash[:]))
	_, err = strings.NewReplacer(
		"$POLICY", policy, "$ICON", link("web/icon.svg"), "$STYLES", strings.Join(styles, "\n"), "$IMPORTS", string(imports),
		"$LICENCE", string(embedded("web/uplot/LICENSE")), "$CHARTS", link("web/uplot/uPlot.iife.min.js"),
		"$MAIN", modules["main"], "$OPENING", string(data),
	).WriteString(w, string(embedded("web/page.html")))
	return err
}

func embedded(name string) []byte {
	data, _ := web.ReadFile(name) // the names are ours
	return data
}

// WriteReport writes a page that holds a job and every file that it needs.
func WriteReport(w io.Writer, j *Job) error {
	return writePage(w, opening{Job: newView(j)}, "data:", func(name string) string {
		return "data:" + mediaTypes[path.Ext(name)] + ";charset=utf-8;base64," + base64.StdEncoding.EncodeToString(embedded(name))
	})
}
