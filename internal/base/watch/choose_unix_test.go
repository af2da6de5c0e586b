//go:build unix

package watch

import (
	"maps"
	"path"
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	folders := []folder{
		{"/app", 10},
		{"/app/.next", 5}, {"/app/.next/static", 900},
		{"/app/Données", 4},
		{"/app/docs", 30},
		{"/app/ios", 3}, {"/app/ios/Pods", 2000}, {"/app/ios/config", 2},
		{"/app/src", 20}, {"/app/src/cart", 500}, {"/app/src/empty", 1},
	}
	paths := func(names string) (list []string) {
		for name := range strings.FieldsSeq(names) {
			list = append(list, path.Join("/app", name))
		}
		return list
	}
	for name, c := range map[string]struct {
		read, listed string
		incomplete   bool
		// The root always gets events.
		events, pollsNames, pollsFiles string
	}{
		"nothing read": {},
		"what is read, at any cost, and the way to it": {read: "src/cart", events: "src src/cart"},
		"where a glob or an import has looked": {
			read: "src/cart", listed: "src/empty docs", events: "src src/cart src/empty docs",
		},
		"the nearest folder to a file that is missing": {read: "docs/none/deeper", events: "docs"},
		"a glob over everything": {
			read: "src/cart", listed: ".next/static docs ios/Pods ios/config src/empty",
			events: "docs src src/cart src/empty", pollsNames: ".next .next/static ios ios/Pods ios/config",
		},
		"a file that is read among generated ones": {
			read: "ios/config", listed: "ios/Pods", events: "ios ios/config", pollsNames: "ios/Pods",
		},
		"another spelling of a name": {read: "SRC donne\u0301es", events: "src Données"},
		"outside the root":           {read: "../other/src ../app2", listed: "../.."},
		"nothing known": {
			incomplete: true, events: "Données docs",
			pollsFiles: ".next .next/static ios ios/Pods ios/config src src/cart src/empty",
		},
		"more read than is known": {
			read: "src/cart", listed: ".next", incomplete: true, events: "Données docs src src/cart src/empty",
			pollsFiles: ".next .next/static ios ios/Pods ios/config",
		},
	} {
		want := map[string]method{"/app": byEvents}
		for how, names := range map[method]string{
			byEvents: c.events, byPollingNames: c.pollsNames, byPollingFiles: c.pollsFiles,
		} {
			for _, dir := range paths(names) {
				want[dir] = how
			}
		}
		interest := Interest{Read: paths(c.read), Listed: paths(c.listed), Complete: !c.incomplete}
		if got := choose(folders, needsOf("/app", interest), 550); !maps.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}
