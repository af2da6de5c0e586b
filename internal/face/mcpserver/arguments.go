package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// newValidator returns a check of a call against a tool's schema. Unlike mcp-go's, it takes null for "not given",
// as some models write it, and its error says what the tool does take.
func newValidator(t mcp.Tool) func(mcp.CallToolRequest) error {
	compile := sync.OnceValues(func() (*jsonschema.Schema, error) { return compileSchema(t.InputSchema) })
	return func(request mcp.CallToolRequest) error {
		schema, err := compile()
		if err != nil {
			return err
		}
		arguments := request.Params.Arguments
		if named, ok := arguments.(map[string]any); ok || arguments == nil {
			given := map[string]any{}
			maps.Copy(given, named)
			maps.DeleteFunc(given, func(_ string, value any) bool { return value == nil })
			delete(given, "wait_for_previous") // Gemini CLI adds it to every tool, and acts on it itself.
			arguments = given
		}
		if err := schema.Validate(arguments); err != nil {
			return fmt.Errorf("bad arguments: %s. Call %s with %s", budget.Cut(faultsOf(err), 1000),
				t.Name, parametersOf(t))
		}
		return nil
	}
}

func compileSchema(schema any) (*jsonschema.Schema, error) {
	const url = "mem:///schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(budget.JSON(schema)))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

func faultsOf(err error) string {
	invalid, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err.Error()
	}
	var faults []string
	for _, unit := range invalid.BasicOutput().Errors {
		fault := unit.Error.String()
		if unit.InstanceLocation != "" {
			fault = strings.TrimPrefix(unit.InstanceLocation, "/") + ": " + fault
		}
		faults = append(faults, fault)
	}
	slices.Sort(faults)
	return strings.Join(faults, "; ")
}

func parametersOf(t mcp.Tool) string {
	names := slices.Clone(t.InputSchema.Required)
	for _, name := range slices.Sorted(maps.Keys(t.InputSchema.Properties)) {
		if !slices.Contains(t.InputSchema.Required, name) {
			names = append(names, name+"?")
		}
	}
	return "{" + strings.Join(names, ", ") + "}"
}
