"""From publishers' files, or generated ones, to prepared arrays. It knows no study."""
