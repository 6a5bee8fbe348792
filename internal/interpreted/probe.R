# Says what this interpreter is and has, without loading any package. The arguments are packages.
say <- function(...) writeLines(paste(...))
say("program", file.path(R.home("bin"), if (.Platform$OS.type == "windows") "Rscript.exe" else "Rscript"))
say("version", "R", getRversion())
say("library", .libPaths())
say("read", c(R.home(), R.home("share"), normalizePath(file.path(R.home(), "etc", "Renviron"))))
for (name in sub("=$", "", commandArgs(TRUE))) {
  if (nzchar(system.file(package = name))) say("version", name, utils::packageVersion(name))
}
