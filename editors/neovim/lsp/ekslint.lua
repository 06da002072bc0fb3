---@type vim.lsp.Config
return {
  cmd = { "ekslint", "server" },
  filetypes = { "yaml", "json", "helm", "terraform", "terraform-vars", "opentofu", "sh", "csv" },
  root_markers = { ".git", ".ekslint.yaml" },
}
