package inputs

import (
	"regexp"
	"testing"
)

func TestTheRegionHasATimeZoneAndALocale(t *testing.T) {
	if got := region(); !regexp.MustCompile(`^\w.+,[a-z]{2,3}\b`).MatchString(got) {
		t.Errorf("it is %q", got)
	}
}
