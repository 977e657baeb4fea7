module github.com/raster/raster/compare

go 1.27.0

require (
	github.com/go-gl/mathgl v1.2.0
	github.com/raster/raster v0.0.0
	golang.org/x/image v0.49.0
)

require (
	github.com/klauspost/compress v1.21.1 // indirect
	github.com/tdewolff/parse/v2 v2.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/raster/raster => ../
