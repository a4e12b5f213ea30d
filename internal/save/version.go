package save

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/number"
)

const (
	maxWriters = 1000
	// A current version with more writers than this is replaced by an alias, so that it fits in a URL.
	maxPlainWriters = 64
	maxAliases      = 1000
	aliasPrefix     = "zz"
	aliasLength     = 32
)

// Version is a version vector, with its uploader last.
type Version []Count

// Count is how many saves one writer has made.
type Count struct {
	Writer string
	N      int64
}

var writerID = regexp.MustCompile(`^[A-Za-z0-9]{1,32}$`)

// ParseVersion reads WRITER:N,WRITER:N.
func ParseVersion(text string) (Version, error) {
	var version Version
	seen := map[string]bool{}
	for part := range strings.SplitSeq(text, ",") {
		writer, counter, _ := strings.Cut(part, ":")
		n, err := number.Parse(counter, 0)
		if err != nil || n < 1 || !writerID.MatchString(writer) {
			return nil, fault.New(fault.BadRequest, "version has %s; write WRITER:N,WRITER:N, where a writer is up to 32 letters and digits and N is 1 or more", fault.Quote(part))
		}
		if seen[writer] {
			return nil, fault.New(fault.BadRequest, "version lists the writer %q twice; list each once", writer)
		}
		seen[writer] = true
		version = append(version, Count{writer, n})
	}
	return version, nil
}

func (v Version) String() string {
	parts := make([]string, len(v))
	for i, count := range v {
		parts[i] = count.Writer + ":" + strconv.FormatInt(count.N, 10)
	}
	return strings.Join(parts, ",")
}

func (v Version) uploader() Count { return v[len(v)-1] }

// join returns the least version that covers both, with other's uploader last.
func (v Version) join(other Version) Version {
	joined := slices.Clone(v)
	for _, count := range other {
		if i := slices.IndexFunc(joined, func(c Count) bool { return c.Writer == count.Writer }); i >= 0 {
			count.N = max(count.N, joined[i].N)
			joined = slices.Delete(joined, i, i+1)
		}
		joined = append(joined, count)
	}
	return joined
}

type relation int

const (
	concurrent relation = iota
	equal
	descendant
	ancestor
)

// aliases reads and makes one player's aliases. An alias is a writer named for
// the hash of the version that it stands for, so it can never come to mean
// another. One that a restored server has forgotten counts as a plain writer,
// which at worst gives a needless conflict.
type aliases struct {
	reader Reader
	player int64
	known  map[string]Version
}

func aliasesOf(r Reader, player int64) aliases { return aliases{r, player, map[string]Version{}} }

// compare says what a is to b.
func (al aliases) compare(a, b Version) (relation, error) {
	fullA, err := al.expand(a)
	if err != nil {
		return concurrent, err
	}
	fullB, err := al.expand(b)
	switch aCoversB, bCoversA := covers(fullA, fullB), covers(fullB, fullA); {
	case aCoversB && bCoversA:
		return equal, err
	case aCoversB:
		return descendant, err
	case bCoversA:
		return ancestor, err
	default:
		return concurrent, err
	}
}

func covers(a, b map[string]int64) bool {
	for writer, n := range b {
		if a[writer] < n {
			return false
		}
	}
	return true
}

func (al aliases) expand(v Version) (map[string]int64, error) {
	full, expanded := map[string]int64{}, map[string]bool{}
	for pending := slices.Clone(v); len(pending) > 0; pending = pending[1:] {
		count := pending[0]
		meaning, err := al.meaning(count.Writer)
		switch {
		case err != nil:
			return nil, err
		case meaning == nil || count.N > 1:
			full[count.Writer] = max(full[count.Writer], count.N)
		case !expanded[count.Writer]:
			expanded[count.Writer] = true
			pending = append(pending, meaning...)
		}
	}
	return full, nil
}

func (al aliases) meaning(writer string) (meaning Version, err error) {
	if len(writer) != aliasLength || !strings.HasPrefix(writer, aliasPrefix) {
		return nil, nil
	}
	meaning, asked := al.known[writer]
	if !asked {
		meaning, err = al.reader.Alias(al.player, writer)
		al.known[writer] = meaning
	}
	return meaning, err
}

func shorten(tx Tx, player int64, v Version) (Version, error) {
	if len(v) <= maxPlainWriters {
		return v, nil
	}
	// The uploader is left out, so a device that keeps sending its long version needs no new alias.
	others := v[:len(v)-1]
	sum := sha256.Sum256([]byte(others.String()))
	alias := (aliasPrefix + hex.EncodeToString(sum[:]))[:aliasLength]
	short := Version{{alias, 1}, v.uploader()}
	if known, err := tx.Alias(player, alias); known != nil || err != nil {
		return short, err
	}
	// Past the limit a version stays long, which is better than refusing a save.
	if made, err := tx.CountAliases(player); made >= maxAliases || err != nil {
		return v, err
	}
	return short, tx.AddAlias(player, alias, others)
}
