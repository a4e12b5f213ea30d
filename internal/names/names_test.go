package names

import (
	"strings"
	"testing"

	"github.com/savestone/savestone/internal/fault"
)

const family = "👨\u200d👩\u200d👧\u200d👦"

func TestAllowedNamesAreKeptAsTyped(t *testing.T) {
	for _, typed := range []string{
		"A", "Zoë", "山田 太郎", "محمد", "می\u200cخواهم", "ශ්\u200dරී", "<b>x</b>", "=1+1", "1\ufe0f\u20e3", "❤\ufe0f\u200d🔥",
		"👩🏽\u200d🚀", "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f", strings.Repeat(family, MaxLength),
	} {
		if name, err := Parse(typed); err != nil || name.Text != typed {
			t.Errorf("Parse(%q) = %q, %v", typed, name.Text, err)
		}
	}
}

func TestSpacesAndAccentsAreTidied(t *testing.T) {
	if name, err := Parse("  Zoe\u0308 \u00a0 K\n"); err != nil || name.Text != "Zoë K" {
		t.Errorf("got %q, %v", name.Text, err)
	}
}

func TestRefusedNames(t *testing.T) {
	for _, typed := range []string{
		"", "   ", strings.Repeat("a", MaxLength+1), "a\u200bb", "a\u200db", "a\u200cb", "\u202eabc", "a\u2066b", "a\nb", "a\x00",
		"\u3164", "\u2800", "a\ufe0f", "a\u00adb", "a\U000e0067", "\u0301a", "a" + strings.Repeat("\u0316", 20), "\xff", "😀\u200d",
	} {
		if _, err := Parse(typed); !fault.Is(err, fault.NameInvalid) {
			t.Errorf("Parse(%q): %v", typed, err)
		}
	}
}

func TestWhichNamesCollide(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"Alice", "ALICE", true},
		{"Alice", "Аlicе", true}, // Cyrillic А and е
		{"Alice", "AIice", true},
		{"Alice", "Ａｌｉｃｅ", true},
		{"Bob", "B0B", true},
		{"BOB", "ВОВ", true},
		{"Straße", "STRASSE", true},
		{"❤", "❤\ufe0f", true},
		{"Kai", "Kal", false},
		{"Zoe", "Zoë", false},
		{"Ann1", "Ann2", false},
	} {
		a, errA := Parse(c.a)
		b, errB := Parse(c.b)
		if errA != nil || errB != nil {
			t.Fatal(errA, errB)
		}
		if same := a.Spelling == b.Spelling || a.Shape == b.Shape; same != c.same {
			t.Errorf("%q and %q: same = %v", c.a, c.b, same)
		}
	}
}

func TestNumberedFitsTheLimit(t *testing.T) {
	long, _ := Parse(strings.Repeat(family, MaxLength))
	got, err := long.Numbered(42)
	if want := strings.Repeat(family, MaxLength-2) + "42"; err != nil || got.Text != want {
		t.Errorf("got %q, %v", got.Text, err)
	}
}
