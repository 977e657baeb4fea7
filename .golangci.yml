version: "2"
linters:
  default: standard # errcheck, govet, ineffassign, staticcheck and unused
  enable:
    - revive
  settings:
    revive:
      rules:
        - name: exported
        - name: package-comments
    staticcheck:
      dot-import-whitelist: # the language that kernels are written in
        - github.com/raster/raster/internal/gen/vec
