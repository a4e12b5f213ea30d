package phrase

import (
	"bytes"
	"encoding/hex"
	"strings"
	"testing"
	"testing/cryptotest"

	"github.com/savestone/savestone/internal/fault"
)

func TestEveryWrongCharacterAndSwapIsCaught(t *testing.T) {
	cryptotest.SetGlobalRandom(t, 1)
	for range 50 {
		good := Normalise(New())
		if err := Validate(good); err != nil {
			t.Fatalf("%s: %v", good, err)
		}
		typos := []string{good[1:], good + "0", "U" + good[1:], strings.Repeat("0", length)}
		for i := range good {
			for _, r := range alphabet {
				typos = append(typos, good[:i]+string(r)+good[i+1:])
			}
			if i > 0 {
				typos = append(typos, good[:i-1]+good[i:i+1]+good[i-1:i]+good[i+1:])
			}
		}
		for _, typo := range typos {
			if typo != good && !fault.Is(Validate(typo), fault.PhraseMistyped) {
				t.Fatalf("%s passes as a typo of %s", typo, good)
			}
		}
	}
}

func TestSloppyTypingMakesNoDifference(t *testing.T) {
	want := Hash("0A1B-11C0")
	for _, typed := range []string{"oalb-iLcO", " 0a1b 11c0\r\n", "0A1B–11—C0", "0A1B−11\u00adC0", "０Ａ１Ｂー１１Ｃ０", "\ufeff0A1B\u00a0ıİC0"} {
		if !bytes.Equal(Hash(typed), want) {
			t.Errorf("%q reads as %q", typed, Normalise(typed))
		}
	}
}

// Databases hold these hashes and players hold these phrases, so neither may change.
func TestStoredFormIsFixed(t *testing.T) {
	const written = "7K3M-9QXA-0V1D-T5HZ-2ET3"
	if err := Validate(written); err != nil {
		t.Error(err)
	}
	if got := hex.EncodeToString(Hash(written)); got != "9945b42ece56815d4e1093e985730b6dfa29562a83fef0929ebcfb6cb90503cc" {
		t.Errorf("hash = %s", got)
	}
}
