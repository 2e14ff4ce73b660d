package wiregen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"strings"
)

// constantsOf returns the quoted values of a string type's constants. Reflection cannot see those, so it reads the source.
func constantsOf(t reflect.Type, moduleDir string) (values []string, err error) {
	dir, isOurs := strings.CutPrefix(t.PkgPath(), "tbgo/")
	if !isOurs {
		return nil, nil
	}
	paths, _ := filepath.Glob(filepath.Join(moduleDir, dir, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			if spec, isValue := node.(*ast.ValueSpec); isValue && spec.Type != nil && types.ExprString(spec.Type) == t.Name() {
				for _, value := range spec.Values {
					values = append(values, types.ExprString(value))
				}
			}
		}
	}
	return values, nil
}
