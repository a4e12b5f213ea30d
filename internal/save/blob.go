package save

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/savestone/savestone/internal/fault"
)

// A blob is a zstd frame, whose magic number is its format's version.
// Neither constructor can fail with these options.
var (
	packer, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true), zstd.WithWindowSize(1<<20))
	unpacker, _ = zstd.NewReader(nil, zstd.WithDecoderLowmem(true))
)

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// Content returns a revision's bytes, and never bytes that differ from the hash.
func Content(r Reader, player int64, slot, hash string) ([]byte, error) {
	hash = strings.ToLower(hash)
	packed, err := r.Blob(player, slot, hash)
	if err != nil {
		return nil, err
	}
	if packed == nil {
		return nil, fault.New(fault.SaveUnknown, "slot %q has no revision with that hash; list its revisions with GET /saves/%s", slot, slot)
	}
	content, err := unpacker.DecodeAll(packed, nil)
	if err != nil {
		return nil, fmt.Errorf("the stored save %s is damaged: %w", hash, err)
	}
	if hashOf(content) != hash {
		return nil, fmt.Errorf("the stored save %s does not match its hash", hash)
	}
	return content, nil
}
