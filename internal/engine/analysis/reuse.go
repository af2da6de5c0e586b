package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// mostCauses bounds the lines about test files that are not kept.
const mostCauses = 8

// describeReuse says what share of the test files was kept when they last ran, what kept the others off, and what each
// question costs besides.
func describeReuse(t *turn.Turn) string {
	return strings.Join(slices.Concat(describeRecords(t), describeSetup(t.Ledger.Setup)), "\n")
}

func describeRecords(t *turn.Turn) []string {
	l := t.Ledger.Ledger
	var kept, vouched, failed, unknown int
	files := map[testrun.Obstacle][]string{}
	specs := l.Setup.Listing.Specs
	for _, spec := range specs {
		_, hasFailed := l.History.Failures[spec]
		switch obstacle, records := obstacleOf(t, spec), l.Records[spec]; {
		case obstacle.Cause != "":
			files[obstacle] = append(files[obstacle], t.Relative(spec.File))
		case hasFailed:
			failed++
		case len(records) == 0 || (records[0].Vouched != "" && !t.Vouches(spec.File)):
			unknown++
		case records[0].Vouched != "":
			kept, vouched = kept+1, vouched+1
		default:
			kept++
		}
	}
	lines := []string{fmt.Sprintf("%d of %s kept (%d%%)", kept, english.Plural(len(specs), "test file"),
		kept*100/max(1, len(specs)))}
	add := func(count int, words string) {
		if count > 0 {
			lines = append(lines, fmt.Sprint(count, " ", words))
		}
	}
	add(vouched, "of those on your word, by "+effects.VouchSetting)
	add(failed, "failed when last run, and a failure is never reused")
	add(unknown, "not on record yet: run `vitest-mcp coverage`, then ask again")
	return append(lines, describeObstacles(files)...)
}

// obstacleOf also finds one in the test files that may share a worker with a spec.
func obstacleOf(t *turn.Turn, spec testrun.Spec) testrun.Obstacle {
	own := suite.Obstacle(t.Ledger.Ledger, spec)
	if own.Cause != "" || !t.Config().Project(spec.Project).SharesWorkers() {
		return own
	}
	for other, obstacle := range t.Ledger.History.NotKept {
		if other.Project == spec.Project && obstacle.Cause != "" {
			return testrun.Obstacle{
				Cause: "it shares a worker with a test file that is not kept",
				Cure:  "move that one into a Vitest project of its own",
			}
		}
	}
	return own
}

func describeObstacles(files map[testrun.Obstacle][]string) []string {
	var all []testrun.Obstacle
	for obstacle, names := range files {
		all = append(all, slices.Repeat([]testrun.Obstacle{obstacle}, len(names))...)
	}
	commonest := testrun.Commonest(all)
	lines := sets.Map(commonest[:min(len(commonest), mostCauses)], func(obstacle testrun.Obstacle) string {
		names := files[obstacle]
		line := names[0]
		if len(names) > 1 {
			line += fmt.Sprintf(" and %d more", len(names)-1)
		}
		return strings.TrimSuffix(line+" not kept, since "+obstacle.Cause+": "+obstacle.Cure, ": ")
	})
	if rest := len(commonest) - len(lines); rest > 0 {
		lines = append(lines, english.Plural(rest, "more cause")+": `vitest-mcp coverage --verbose` gives each file's")
	}
	return lines
}

func describeSetup(setup *ledger.Setup) []string {
	var lines []string
	if setup.Opaque != "" {
		lines = append(lines, "Vitest starts for each command, even if no test has to run, since the config or a plugin "+
			setup.Opaque+": leave that out when process.env.VITEST is set")
	}
	for _, owner := range slices.Sorted(maps.Keys(setup.GlobalSetups)) {
		if cause := setup.GlobalSetups[owner].Unrepeatable; cause != "" {
			lines = append(lines, strings.TrimSpace(owner+" global set-up "+cause+", and so runs for each question"))
		}
	}
	return lines
}
