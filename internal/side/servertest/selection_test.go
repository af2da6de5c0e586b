package servertest

import "testing"

func TestSelection(t *testing.T) {
	for selection, want := range map[Selection]bool{
		{}: true, {Filter: "USER"}: true, {Filter: "get*[id]"}: true, {Filter: "g.t"}: false,
		{Filter: "get", Skip: "user"}: false,
	} {
		if got := selection.picks("getUser /a/[id]"); got != want {
			t.Errorf("%+v picks it: %v, want %v", selection, got, want)
		}
	}
}
