// For freshness.py: reads paths, and prints [file number, name, syntax tree, text] for each
// function and method, as go/parser parses them.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"reflect"
	"strings"
)

// tree writes a node without positions and grouping parentheses, and with literals by value.
func tree(out *strings.Builder, value reflect.Value) {
	switch node := value.Interface().(type) {
	case token.Pos:
		return
	case *ast.ParenExpr:
		tree(out, reflect.ValueOf(node.X))
		return
	case *ast.BasicLit:
		if node != nil {
			fmt.Fprint(out, node.Kind, constant.MakeFromLiteral(node.Value, node.Kind, 0).ExactString())
		}
		return
	case *ast.CallExpr:
		fmt.Fprint(out, node.Ellipsis.IsValid())
	}
	out.WriteString("(")
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Invalid:
	case reflect.Interface:
		if !value.IsNil() {
			tree(out, value.Elem())
		}
	case reflect.Struct:
		out.WriteString(value.Type().Name())
		for n := range value.NumField() {
			tree(out, value.Field(n))
		}
	case reflect.Slice:
		for n := range value.Len() {
			tree(out, value.Index(n))
		}
	default:
		fmt.Fprint(out, value.Interface())
	}
	out.WriteString(")")
}

func main() {
	found := [][]any{}
	for number, paths := 0, bufio.NewScanner(os.Stdin); paths.Scan(); number++ {
		text, _ := os.ReadFile(paths.Text())
		file, err := parser.ParseFile(token.NewFileSet(), paths.Text(), text, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				name, out := function.Name.Name, new(strings.Builder)
				if function.Recv != nil {
					owner, _, _ := strings.Cut(types.ExprString(function.Recv.List[0].Type), "[")
					name = strings.TrimPrefix(owner, "*") + "." + name
				}
				tree(out, reflect.ValueOf(function))
				own := string(text[function.Pos()-1 : function.End()-1])
				found = append(found, []any{number, name, out.String(), own})
			}
		}
	}
	json.NewEncoder(os.Stdout).Encode(found)
}
