package servertest

import (
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

func TestSnapshotViews(t *testing.T) {
	value, err := jsonmatch.Decode([]byte(`{"items": [{"id": 1, "at": 2}, {"id": 3, "at": 4}], "at": 5}`))
	if err != nil {
		t.Fatal(err)
	}
	for want, s := range map[string]snapshot{
		`{"items":[null,{"id":3}]}`: {properties: [][]string{{"items", "1", "id"}, {"gone", "x"}}},
		`{"items":{"length":2}}`:    {properties: [][]string{{"items", "length"}}},
		`{"items":[{"id":1},null]}`: {exclude: [][]string{{"at"}, {"items", "0", "at"}, {"items", "1"}, {"gone"}}},
	} {
		view := s.view(value)
		once, twice := jsonmatch.Show(view), jsonmatch.Show(s.view(view))
		if once != want || twice != want {
			t.Errorf("got %s, and from that %s; want %s", once, twice, want)
		}
	}
}
