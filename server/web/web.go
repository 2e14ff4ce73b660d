// Package web serves the page. Its source is in src; `make ui` builds dist.
package web

import (
	"bytes"
	"compress/gzip"
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"tbgo/internal/util/httpbody"
)

//go:embed dist
var dist embed.FS

// Files returns the built page.
func Files() fs.FS {
	files, _ := fs.Sub(dist, "dist") // It fails only on a malformed name.
	return files
}

var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

type asset struct {
	plain, compressed []byte
	etag              string
}

// Handler serves the page and its assets. They hold no data, so they need no token.
func Handler() http.Handler {
	var assets sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, ok := httpbody.Read(w, r); !ok {
			return
		}
		name := strings.TrimPrefix(r.URL.Path, "/")
		if name == "" {
			name = "index.html"
		}
		found, known := assets.Load(name)
		if !known {
			plain, err := dist.ReadFile("dist/" + name)
			if err != nil {
				http.NotFound(w, r)
				return
			}
			found, _ = assets.LoadOrStore(name, newAsset(plain))
		}
		found.(*asset).serve(w, r, name)
	})
}

func newAsset(plain []byte) *asset {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(plain)
	_ = writer.Close()
	return &asset{plain, compressed.Bytes(), fmt.Sprintf(`W/"%08x"`, crc32.ChecksumIEEE(plain))}
}

func (a *asset) serve(w http.ResponseWriter, r *http.Request, name string) {
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("ETag", a.etag)
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	if strings.HasPrefix(name, "chunks/") { // named by their content
		header.Set("Cache-Control", "private, max-age=31536000, immutable")
	}
	content := a.plain
	if httpbody.AcceptsGzip(r) {
		header.Set("Content-Encoding", "gzip")
		content = a.compressed
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
