package vitest

import (
	"path/filepath"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestRefuseAngularCLI(t *testing.T) {
	const (
		unitTest   = `"builder": "@angular/build:unit-test"`
		withConfig = unitTest + `, "options": {"runnerConfig": "./vitest.config.ts"}`
		analog     = "import angular from '@analogjs/vite-plugin-angular'"
	)
	for name, c := range map[string]struct {
		target, config string
		refused        bool
	}{
		"the builder alone":            {unitTest, "", true},
		"the builder's own config":     {withConfig, "export default {}", true},
		"Analog in that config":        {withConfig, analog, false},
		"a config for Vitest alone":    {unitTest + `, "options": {"runnerConfig": true}`, "export default {}", false},
		"another builder":              {`"builder": "@analogjs/vitest-angular:test"`, "", false},
		"an angular.json that is torn": {`"builder`, "", false},
	} {
		dir, config := t.TempDir(), ""
		files := map[string]string{
			"angular.json": "\ufeff// a comment\r\n" + `{"projects": {"app": {"architect": {"test": {` + c.target + `}}}}}`,
		}
		if c.config != "" {
			files["vitest.config.ts"], config = c.config, filepath.Join(dir, "vitest.config.ts")
		}
		testenv.WriteFiles(t, dir, files)
		if err := RefuseAngularCLI(dir, config); (err != nil) != c.refused {
			t.Errorf("%s: got %v, want refused=%t", name, err, c.refused)
		}
	}
}
