package report

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"

	"github.com/klauspost/compress/gzip"
)

var (
	// A module in a data: address has no neighbours, so its relative imports become names in an import map.
	chunkImport = regexp.MustCompile(`"\./(?:chunks/)?([\w-]+\.js)"`)
	// needsServer matches the chunks of tabs and cards that a report never shows.
	needsServer = regexp.MustCompile(`^((Graph|Projector|Profile)Tab|(Audio|Histogram|Mesh|PR|Text)Card)-`)
)

// page is the part of a report that is the same for all data.
type page struct {
	importMap []byte
	style     string
	icon      string
}

func dataURL(contentType string, content []byte) string {
	return "data:" + contentType + ";base64," + base64.StdEncoding.EncodeToString(content)
}

func newPage(assets fs.FS) (*page, error) {
	imports := map[string]string{}
	for queue := []string{"app.js"}; len(queue) > 0; queue = queue[1:] {
		name := path.Base(queue[0])
		if imports[name] != "" || needsServer.MatchString(name) {
			continue
		}
		code, err := fs.ReadFile(assets, queue[0])
		if err != nil {
			return nil, err
		}
		for _, match := range chunkImport.FindAllSubmatch(code, -1) {
			queue = append(queue, "chunks/"+string(match[1]))
		}
		imports[name] = dataURL("text/javascript", chunkImport.ReplaceAll(code, []byte(`"$1"`)))
	}
	style, err := fs.ReadFile(assets, "app.css")
	if err != nil {
		return nil, err
	}
	icon, err := fs.ReadFile(assets, "icon.svg")
	if err != nil {
		return nil, err
	}
	importMap, err := json.Marshal(map[string]any{"imports": imports})
	return &page{importMap: importMap, style: dataURL("text/css;charset=utf-8", style), icon: dataURL("image/svg+xml", icon)}, err
}

// pack compresses data into base64, in which nothing can end a script element.
func pack(data []byte) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, compressed.Bytes())
}

// render's policy lets only this file's scripts run, and nothing reach a network.
func (p *page) render(contents, points []byte) []byte {
	return fmt.Appendf(nil, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-%[1]s'; style-src data:; `+
		`img-src data: blob:; connect-src data: blob:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>tbgo report</title>
<link rel="icon" href="%[2]s">
<link rel="stylesheet" href="%[3]s">
<script type="importmap" nonce="%[1]s">%[4]s</script>
<script type="module" nonce="%[1]s">import "app.js"</script>
</head>
<body>
<div id="app"><p class="empty">This report needs JavaScript. If this is a preview, save the file and open it in a browser.</p></div>
<script type="application/gzip" id="report-contents">%[5]s</script>
<script type="application/gzip" id="report-points">%[6]s</script>
</body>
</html>
`, rand.Text(), p.icon, p.style, p.importMap, contents, points)
}
