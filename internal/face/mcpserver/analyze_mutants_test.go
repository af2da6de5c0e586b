package mcpserver

import (
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestAModelPaysUnder800BytesForMutants(t *testing.T) {
	tool := new(Server).analyzeMutantsTool()
	if size := len(tool.Description) + budget.JSONSize(tool.InputSchema); size >= 800 {
		t.Errorf("its description and input schema take %d bytes", size)
	}
}

func TestCheckWhatIsCovered(t *testing.T) {
	t.Parallel()
	root := shop(t, testenv.DefaultMajor)
	testenv.WriteFiles(t, root, map[string]string{
		"test/cart.test.ts": imports + "import { total } from '../src/cart'\ntest('runs', () => { total([1, 2]) })\n",
	})
	c := connect(t, launch{Era: "modern", Cwd: root})
	c.call("analyze_mutants", args{}).refuses(`changed: true`)
	first := c.call("analyze_mutants", args{"target": "src/cart.ts"}).
		says(`src/cart.ts:1 in total\(prices\): its whole body could be removed`, `Add checks to test/cart.test.ts`).
		holds(`"unchecked":1,`, `"runBy":\["test/cart.test.ts"\]`)
	if len(first.Progress) == 0 {
		t.Error("no progress was reported")
	}
	testenv.WriteFiles(t, root, map[string]string{"test/cart.test.ts": cartTest})
	c.call("analyze_mutants", args{"target": "src/cart.ts"}).
		says(`nothing unchecked in the covered code`, `Gaps in coverage account for 2 mutants`).holds(`"files":\[\]`)
}
