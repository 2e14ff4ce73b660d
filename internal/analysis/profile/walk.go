package profile

import (
	"context"
	"path"
	"slices"
	"strings"

	"tbgo/internal/source"
)

// Walk lists the folders under root, following links, without reading any
// event file. If root is a file, the result is its folder with that file alone.
// Folders below root that cannot be listed are reported to skipped.
func Walk(ctx context.Context, root string, skipped func(error)) ([]Folder, error) {
	info, err := source.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir {
		return []Folder{{Name: ".", Path: source.Dir(root), Files: []string{path.Base(root)}, Picked: true}}, nil
	}
	var folders []Folder
	visited := map[string]bool{}
	for queue := []Folder{{Name: ".", Path: root}}; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		folder := queue[0]
		if resolved, err := source.Resolve(folder.Path); err == nil {
			if visited[resolved] {
				continue
			}
			visited[resolved] = true
		}
		entries, err := source.List(folder.Path)
		if err != nil && folder.Path == root {
			return nil, err
		} else if err != nil {
			skipped(err)
		}
		for _, entry := range entries {
			child := Folder{Name: path.Join(folder.Name, entry.Name), Path: source.Join(folder.Path, entry.Name)}
			if entry.IsLink {
				target, _ := source.Stat(child.Path) // a dead link counts as a file
				entry.IsDir = target.IsDir
			}
			if !entry.IsDir {
				folder.Files = append(folder.Files, entry.Name)
			} else if !strings.HasPrefix(entry.Name, ".") && entry.Name != "__MACOSX" {
				queue = append(queue, child)
			}
		}
		folders = append(folders, folder)
	}
	slices.SortFunc(folders, func(a, b Folder) int { return strings.Compare(a.Name, b.Name) })
	return folders, ctx.Err()
}
