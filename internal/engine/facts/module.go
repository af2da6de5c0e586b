package facts

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Key names a module as one Vite environment of one project has it. To the driver it is a list of those three.
type Key string

// NewKey returns the key of the module with an id, which is a path, perhaps with a query, or a plugin's own name.
func NewKey(project, environment, id string) Key {
	return Key(project + "\x00" + environment + "\x00" + id)
}

// RunKey stands for a spec's run: it imports the test file and all that runs before it.
func RunKey(spec testrun.Spec) Key { return NewKey(spec.Project, "", spec.File) }

// TypesKey stands for a spec's file as the type checker sees it, with the imports that a transform would drop.
func TypesKey(spec testrun.Spec) Key { return NewKey(spec.Project, "types", spec.File) }

// TestKeys returns the keys that a spec's file has in the environments that test files run in.
func TestKeys(spec testrun.Spec) []Key {
	return []Key{NewKey(spec.Project, "ssr", spec.File), NewKey(spec.Project, "client", spec.File)}
}

func (k Key) parts() (parts [3]string) {
	copy(parts[:], strings.SplitN(string(k), "\x00", len(parts)))
	return parts
}

// IsRun reports whether the key is a [RunKey].
func (k Key) IsRun() bool { return k.parts()[1] == "" }

// File returns the module's file. That of a virtual module is no path.
func (k Key) File() string {
	file, _, _ := strings.Cut(k.parts()[2], "?")
	return file
}

// MarshalJSONTo writes the key as the driver takes it.
func (k Key) MarshalJSONTo(out *jsontext.Encoder) error { return json.MarshalEncode(out, k.parts()) }

// UnmarshalJSONFrom reads the key as the driver gives it.
func (k *Key) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	var parts [3]string
	err := json.UnmarshalDecode(in, &parts)
	*k = NewKey(parts[0], parts[1], parts[2])
	return err
}

// Module is a file as the project's own plugins transform it.
type Module struct {
	Key  Key    `json:"key"`
	File string `json:"file"`

	// Imports are the modules that Vite loads for it, Packages the installed files that Node loads for it, Builtins
	// Node's own modules, without "node:", and Unresolved the names that lead nowhere.
	Imports    []Key    `json:"imports"`
	Packages   []string `json:"packages"`
	Builtins   []string `json:"builtins"`
	Unresolved []string `json:"unresolved"`
	// Computed is set if it imports a name that is not a constant.
	Computed bool `json:"computed"`
	// LoadsLate is set if it has a constant import that is resolved only when it runs.
	LoadsLate bool `json:"loadsLate"`
	// OutsideCall is a global that it calls and that reaches beyond the process, such as "fetch".
	OutsideCall string `json:"outsideCall"`
	// PassesMeta is set if it uses import.meta as a whole, through which the variables can be listed unseen.
	PassesMeta bool `json:"passesMeta"`
	// UsesLocation is set if it asks where it is, or for the working directory, and TakesDirectoryName if it takes the
	// name of that. NamesCheckout is set if one of its strings holds the name of the checkout's directory.
	TakesDirectoryName bool `json:"takesDirectoryName"`
	UsesLocation       bool `json:"usesLocation"`
	NamesCheckout      bool `json:"namesCheckout"`
	// NamesPackages is set if it is no package's, and has a path through node_modules other than in an import.
	NamesPackages bool `json:"namesPackages"`

	// Code is a digest of the transformed code. Counted says whether istanbul was asked to instrument it.
	Code    string `json:"code"`
	Counted bool   `json:"counted"`
	// Sources are the other files that its source map leads to.
	Sources []string `json:"sources"`
	// Fault is the error of a transform that failed.
	Fault string `json:"fault"`
}

// Load is a module that a test file loaded, and the hits that it made there.
type Load struct {
	Project     string `json:"project"`
	Environment string `json:"environment"`
	File        string `json:"file"`
	// Module, Code and Counted are as in [Module]. They are empty for a script that Node loaded by itself.
	Module  Key    `json:"module"`
	Code    string `json:"code"`
	Counted bool   `json:"counted"`
	// Covers is set if the hits are the provider's own. The others only tell which functions ran.
	Covers bool `json:"covers"`
	// Scripts is a list of [Script], one for each time that the module was evaluated.
	Scripts jsontext.Value `json:"scripts"`
}

// Script is the hits of one evaluation of a module.
type Script struct {
	Name   string       `json:"name"`
	URL    string       `json:"url,omitempty"`
	Offset int          `json:"offset"`
	Units  []carry.Unit `json:"units"`
}
