package vitest

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

var errAngularCLI = errors.New("this is an Angular CLI project, whose tests Vitest cannot run without the unit-test " +
	"builder in angular.json: run `ng test --coverage --coverage-reporters=json`, and give the coverage-final.json " +
	"to `vitest-mcp report`; or add a Vitest config with @analogjs/vite-plugin-angular")

// angularTarget is an entry of a project's `architect` in angular.json.
type angularTarget struct {
	Builder string
	Options struct{ RunnerConfig any }
}

// RefuseAngularCLI refuses a project whose tests only Angular's builder compiles. config is the file that Vitest would
// find there, or "". One that the builder does not use was written for Vitest alone, and is taken at its word.
func RefuseAngularCLI(root, config string) error {
	for _, target := range angularTargets(root) {
		if !strings.HasSuffix(target.Builder, ":unit-test") {
			continue
		}
		builders, _ := target.Options.RunnerConfig.(string)
		if config == "" || (filepath.Join(root, builders) == config && !usesAnalog(config)) {
			return errAngularCLI
		}
	}
	return nil
}

// angularTargets returns none if there is no angular.json that Angular could read.
func angularTargets(root string) []angularTarget {
	var workspace struct {
		Projects map[string]struct{ Architect, Targets map[string]angularTarget }
	}
	text, err := textfile.ReadJSON(filepath.Join(root, "angular.json"), mostInManifest)
	if err != nil || json.Unmarshal(text, &workspace) != nil {
		return nil
	}
	var targets []angularTarget
	for _, project := range workspace.Projects {
		targets = slices.AppendSeq(slices.AppendSeq(targets, maps.Values(project.Architect)), maps.Values(project.Targets))
	}
	return targets
}

func usesAnalog(config string) bool {
	text, _ := textfile.Read(config, mostInManifest) // Vitest reports a config that cannot be read.
	return bytes.Contains(text, []byte("@analogjs/"))
}
