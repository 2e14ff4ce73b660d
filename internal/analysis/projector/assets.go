package projector

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // the formats of sprites
	_ "image/jpeg"
	_ "image/png"

	"tbgo/internal/source"
)

const (
	maxAssetSize  = 256 << 20
	maxSpriteSide = 8192
)

// Sprite describes a grid of thumbnails, one a point, row by row.
type Sprite struct {
	Width   int `json:"width"` // of one cell
	Height  int `json:"height"`
	Columns int `json:"columns"`
}

// Metadata returns the label file as it is stored.
func (e Embedding) Metadata() ([]byte, error) { return e.asset("metadata_path", e.Config.MetadataPath) }

// Bookmarks returns the file of saved views.
func (e Embedding) Bookmarks() ([]byte, error) {
	return e.asset("bookmarks_path", e.Config.BookmarksPath)
}

// SpriteImage returns the sprite's bytes and media type.
func (e Embedding) SpriteImage() ([]byte, string, error) {
	data, err := e.asset("sprite", e.Config.GetSprite().GetImagePath())
	if err != nil {
		return nil, "", err
	}
	_, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, "", errNotAnImage
	}
	return data, "image/" + format, nil
}

var errNotAnImage = errors.New("the sprite is not a PNG, JPEG or GIF image")

func (e Embedding) asset(key, name string) ([]byte, error) {
	if name == "" {
		return nil, fmt.Errorf("the config gives %q no %s", e.ID, key)
	}
	return e.home.read(name, maxAssetSize)
}

// measureSprite checks that the sprite has a cell for each point.
func (e Embedding) measureSprite(points int) (*Sprite, error) {
	name, err := e.home.find(e.Config.Sprite.ImagePath)
	if err != nil {
		return nil, err
	}
	file, err := source.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, _, err := image.DecodeConfig(source.NewReader(file))
	cell := e.Config.Sprite.SingleImageDim
	switch {
	case err != nil:
		return nil, errNotAnImage
	case size.Width > maxSpriteSide || size.Height > maxSpriteSide:
		return nil, fmt.Errorf("the sprite is %d × %d pixels, and the limit is %d a side", size.Width, size.Height, maxSpriteSide)
	case len(cell) != 2 || cell[0] == 0 || cell[1] == 0:
		return nil, errors.New("the sprite's single_image_dim needs a width and a height")
	}
	sprite := &Sprite{Width: int(cell[0]), Height: int(cell[1]), Columns: size.Width / int(cell[0])}
	if cells := sprite.Columns * (size.Height / sprite.Height); cells < points {
		return nil, fmt.Errorf("the sprite has %d cells for %d points", cells, points)
	}
	return sprite, nil
}
