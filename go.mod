module github.com/raster/raster

go 1.27.0

require (
	github.com/go-gl/mathgl v1.2.0
	github.com/klauspost/compress v1.21.1
	github.com/tdewolff/parse/v2 v2.25.0
	golang.org/x/image v0.49.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
	golang.org/x/text v0.45.0
)
