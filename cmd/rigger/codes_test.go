package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rigger/install"
	"rigger/internal/audit"
)

// TestEveryCodeIsDocumented compares docs/codes.md with the codes in the source.
func TestEveryCodeIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/codes.md")
	if err != nil {
		t.Fatal(err)
	}
	documented := map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| (`.*?`) \\|").FindAllStringSubmatch(string(page), -1) {
		for code := range strings.SplitSeq(row[1], ", ") {
			documented[strings.Trim(code, "`")] = true
		}
	}
	used := codesIn(parseProduct(t))
	for _, rule := range audit.Rules() {
		used[rule.Code] = true
	}
	for _, condition := range []install.Condition{install.Missing, install.Edited, install.WrongMode, install.Outdated, install.Leftover} {
		used[string(condition)] = true
	}
	for _, code := range slices.Sorted(maps.Keys(used)) {
		if !documented[code] {
			t.Errorf("docs/codes.md lacks %s", code)
		}
	}
	for _, code := range slices.Sorted(maps.Keys(documented)) {
		if !used[code] {
			t.Errorf("docs/codes.md has %s, which nothing reports", code)
		}
	}
}

// parseProduct parses what goes into the binary, less Crew, whose commands have a protocol of their own.
func parseProduct(t *testing.T) (files []*ast.File) {
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil:
			return err
		case entry.IsDir() && name != ".." && (name[0] == '.' || name == "crew" || name == "testdata" || name == "bench"):
			return filepath.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "crew"):
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			files = append(files, file)
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// codesIn returns the words that are given to a field, parameter or variable named code, in either case.
func codesIn(files []*ast.File) map[string]bool {
	isCode := func(e ast.Node) bool {
		if selector, ok := e.(*ast.SelectorExpr); ok {
			e = selector.Sel
		}
		name, ok := e.(*ast.Ident)
		return ok && strings.EqualFold(name.Name, "code")
	}
	pkg := ""
	positions := map[string][]int{} // where each function and struct, by package and name, has its code
	constants := map[string]ast.Expr{}
	notePosition := func(name string, fields *ast.FieldList) {
		var names []*ast.Ident
		for _, field := range fields.List {
			names = append(names, field.Names...)
		}
		if i := slices.IndexFunc(names, func(n *ast.Ident) bool { return isCode(n) }); i >= 0 {
			positions[pkg+"."+name] = append(positions[pkg+"."+name], i)
		}
	}
	var given []ast.Expr
	noteArguments := func(callee ast.Expr, args []ast.Expr) {
		for _, i := range positions[pkg+"."+lastName(callee)] {
			if i < len(args) {
				given = append(given, args[i])
			}
		}
	}
	for range 2 { // the second pass knows every declaration
		for _, file := range files {
			pkg = file.Name.Name
			for node := range ast.Preorder(file) {
				switch n := node.(type) {
				case *ast.FuncDecl:
					notePosition(n.Name.Name, n.Type.Params)
				case *ast.TypeSpec:
					if s, ok := n.Type.(*ast.StructType); ok {
						notePosition(n.Name.Name, s.Fields)
					}
				case *ast.ValueSpec:
					for i, value := range n.Values {
						constants[n.Names[i].Name] = value
					}
				case *ast.CallExpr:
					noteArguments(n.Fun, n.Args)
				case *ast.CompositeLit:
					noteArguments(n.Type, n.Elts)
				case *ast.KeyValueExpr:
					if isCode(n.Key) {
						given = append(given, n.Value)
					}
				case *ast.AssignStmt:
					for i, value := range n.Rhs {
						if f, ok := value.(*ast.FuncLit); ok {
							notePosition(lastName(n.Lhs[i]), f.Type.Params)
						} else if isCode(n.Lhs[i]) {
							given = append(given, value)
						}
					}
				}
			}
		}
	}
	codes, wellFormed := map[string]bool{}, regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	for _, e := range given {
		if value := constants[lastName(e)]; value != nil {
			e = value
		}
		if literal, ok := e.(*ast.BasicLit); ok {
			if word, _ := strconv.Unquote(literal.Value); wellFormed.MatchString(word) {
				codes[word] = true
			}
		}
	}
	return codes
}

func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
