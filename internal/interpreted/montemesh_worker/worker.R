# Runs a model in R, as a worker. The arguments are the model's file and its function.
# All of this is out of the model's reach, which has the global environment to itself.
local(envir = new.env(parent = baseenv()), {
  file_name <- commandArgs(TRUE)[1]
  function_name <- commandArgs(TRUE)[2]
  requests <- file("/dev/fd/3", "rb", raw = TRUE)
  answers <- file("/dev/fd/4", "wb", raw = TRUE)
  send <- function(...) writeLines(enc2utf8(gsub("\n", "\\n", paste(...), fixed = TRUE)), answers, useBytes = TRUE)
  mistake <- function(...) stop(..., call. = FALSE)

  # Arrays become lists.
  from_json <- function(text) {
    tokens <- regmatches(text, gregexpr('"(\\\\.|[^"\\\\])*+"|[][,]|[^][,"]+', text, perl = TRUE))[[1]]
    words <- c("[" = "list(", "]" = ")", true = "TRUE", false = "FALSE", Infinity = "Inf", "-Infinity" = "-Inf")
    eval(str2lang(paste(ifelse(tokens %in% names(words), words[tokens], tokens), collapse = "")))
  }

  # Lists become vectors, and lists of them have a row for each.
  simplified <- function(x) {
    if (!is.list(x)) return(x)
    x <- lapply(x, simplified)
    if (all(lengths(x) == 1)) unlist(x) else if (all(vapply(x, is.vector, NA), lengths(x) == length(x[[1]]))) do.call(rbind, x) else x
  }

  # Reads what data.go wrote.
  read_data <- function() {
    data <- list()
    lines <- readLines("montemesh_worker/data", encoding = "UTF-8")
    for (i in seq_along(lines)) {
      about <- stats::setNames(from_json(lines[i]), c("name", "shape", "title", "kind", "labels", "remark"))
      path <- paste0("montemesh_worker/column", i - 1)
      cells <- readBin(path, "double", file.size(path) / 8)
      cells[is.nan(cells)] <- NA
      if (about$kind == "bool") cells <- cells != 0
      if (length(about$labels)) cells <- unlist(about$labels)[cells + 1]
      shape <- unlist(about$shape)
      if (length(shape)) {
        data[[about$name]] <- if (length(shape) == 1) cells else aperm(array(cells, rev(shape)))
      } else if (length(cells)) {
        if (is.null(data[[about$name]])) data[[about$name]] <- data.frame(row.names = seq_along(cells))
        data[[about$name]][[if (is.numeric(about$title)) paste0("V", about$title + 1) else about$title]] <- cells
      }
    }
    data
  }

  assigned_by <- function(statement) {
    assigns <- is.call(statement) && is.name(statement[[1]]) && as.character(statement[[1]]) %in% c("<-", "=")
    if (assigns && is.name(statement[[2]])) as.character(statement[[2]]) else ""
  }

  # Runs the file, with each constant that is set replaced as soon as it is assigned. Returns its function.
  loaded <- NULL
  top_line <- 0 # of the statement that is running, or of the function
  load_model <- function() {
    top_line <<- 0
    statements <- parse(file_name, keep.source = TRUE, encoding = "UTF-8")
    assigned <- vapply(statements, assigned_by, "")
    lines <- vapply(attr(statements, "srcref"), `[`, 0, 1)
    name <- if (function_name %in% c("", NA)) c(intersect(c("model", "sample"), assigned), "model")[1] else function_name
    at <- utils::tail(which(assigned == name), 1)
    if (!length(at)) mistake("there is no function named ", name, "; write '", name, " <- function() ...', or choose one as ", basename(file_name), ":NAME")
    definition <- statements[[at]][[3]]
    formal <- if (is.call(definition) && identical(definition[[1]], quote(`function`))) names(definition[[2]])
    constants <- params[names(params) %in% setdiff(assigned, formal)]
    if (is.null(loaded) || !identical(loaded$constants, constants)) {
      loaded <<- NULL
      rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
      set.seed(seed, "default", "default", "default") # what the top draws is the same on every machine
      for (i in seq_along(statements)) {
        top_line <<- lines[i]
        if (i != at || name != "sample") eval(statements[[i]], globalenv()) # or R's own sample would be hidden
        if (assigned[i] %in% names(constants)) assign(assigned[i], constants[[assigned[i]]], globalenv())
      }
      loaded <<- list(constants = constants, model = if (name == "sample") eval(definition, globalenv()) else get(name, globalenv()))
    }
    top_line <<- lines[at]
    loaded
  }

  # Returns the call that computes a sample.
  prepare <- function() {
    model <- load_model()$model
    arguments <- c(params[!names(params) %in% names(loaded$constants)], read_data())
    unknown <- setdiff(names(arguments), names(formals(model)))
    if (length(unknown) && !"..." %in% names(formals(model))) {
      mistake("the model has no parameter named \"", unknown[1], "\"; it has ", toString(names(formals(model))))
    }
    scope <- list2env(c(arguments, .model = model), parent = globalenv())
    as.function(list(as.call(c(quote(.model), sapply(names(arguments), as.name)))), scope)
  }

  # Returns a result's numbers, named as outputs. A skipped one is NA. The whole result has the name "".
  flatten <- function(value, name = "") {
    label <- if (nzchar(name)) name else "value"
    if (is.null(value)) return(stats::setNames(NA_real_, name))
    if (!is.list(value) && !is.numeric(value) && !is.logical(value)) {
      mistake("the output ", label, " is a ", class(value)[1], "; return numbers, or vectors or lists of them")
    }
    if (length(dim(value)) > 1 && !is.list(value)) {
      index <- rev(expand.grid(lapply(rev(dim(value)), function(n) sprintf("[%d]", seq_len(n) - 1L))))
      return(stats::setNames(as.double(aperm(value)), do.call(paste0, c(label, index))))
    }
    keys <- names(value)
    if (!is.list(value) && length(value) == 1 && (is.null(keys) || nzchar(name))) {
      return(stats::setNames(as.double(value), if (is.na(value) && !is.nan(value)) name else label))
    }
    labels <- sprintf("%s[%d]", label, seq_along(value) - 1L)
    labels[nzchar(keys)] <- (if (nzchar(name)) sprintf("%s[%s]", name, keys) else keys)[nzchar(keys)]
    if (is.list(value)) unlist(unname(Map(flatten, value, labels))) else stats::setNames(as.double(value), labels)
  }

  is_under <- function(outputs, name) !nzchar(name) | outputs == name | startsWith(outputs, paste0(name, "["))

  # Returns a result's numbers in the order of the job's outputs.
  row_of <- function(result) {
    if (lone && is.numeric(result) && length(result) == 1 && is.finite(result)) return(as.double(result))
    numbers <- flatten(result)
    bad <- is.nan(numbers) | is.infinite(numbers)
    if (any(bad)) mistake("the output ", names(numbers)[bad][1], " is infinite or NaN")
    if (identical(names(numbers), outputs)) return(numbers)
    given <- numbers[!is.na(numbers)]
    covered <- Reduce(`|`, lapply(names(numbers)[is.na(numbers)], is_under, outputs = outputs), outputs %in% names(given))
    if (!all(covered, names(given) %in% outputs) || anyDuplicated(names(given))) {
      mistake("it returns (", toString(names(numbers), 200), "), and the job has the outputs (", toString(outputs, 200),
              "); every sample must return the same, with NA for a missing value, and --outputs can name them")
    }
    given[outputs]
  }

  # Computes the next sample, from its own stream.
  compute <- function() {
    assign(".Random.seed", stream, globalenv())
    stream <<- next_stream(stream)
    ready()
  }
  next_stream <- parallel::nextRNGStream

  # Evaluates code. Returns NULL, or the line that tells of its failure.
  attempt <- function(code, verdict) {
    line <- NULL
    locate <- function(e) {
      for (at in lapply(sys.calls(), attr, "srcref")) {
        if (identical(attr(at, "srcfile")$filename, file_name)) line <<- at[1]
      }
    }
    tryCatch(withCallingHandlers({ code; NULL }, error = locate), error = function(e) {
      if (inherits(e, "packageNotFoundError")) return(paste("decline R:", conditionMessage(e)))
      paste(verdict, c(line, top_line)[1], substr(conditionMessage(e), 1, 2000))
    })
  }

  # Numbers past 2^53 would be rounded, but no R model gets that far.
  whole <- function(x) sprintf("%.0f", x)

  run <- function(first, count) {
    values <- matrix(0, length(outputs), count)
    done <- 0
    failure <- attempt(verdict = paste("fail", whole(first + done)), { # which R works out only if it is needed
      if (is.null(ready)) ready <<- prepare()
      while (done < count) {
        values[, done + 1] <- row_of(compute())
        done <- done + 1
      }
    })
    send("values", whole(8 * length(outputs) * done))
    writeBin(as.vector(values[, seq_len(done)]), answers)
    if (!is.null(failure)) send(failure)
  }

  # Tries samples until no NULL or NA hides what it stands for.
  describe <- function(tries = 100, most_failures = 10) {
    failures <- attempt(ready <<- prepare(), "invalid")
    known <- unknown <- character()
    for (sample in seq_len(if (is.null(failures)) tries else 0) - 1) {
      failures <- c(failures, attempt(verdict = paste("fail", sample), {
        numbers <- flatten(compute())
        known <- union(known, names(numbers)[!is.na(numbers) | is.nan(numbers)])
        unknown <- Filter(function(name) !any(is_under(known, name)), union(unknown, names(numbers)))
      }))
      if (length(known) && !length(unknown) || length(failures) == most_failures) break
    }
    found <- c(known, unknown[nzchar(unknown)])
    if (length(failures) && !length(found)) return(send(failures[1]))
    for (name in found) send("output", name)
    presets <- Filter(function(x) is.atomic(x) && length(x) == 1 && !is.na(x), as.list(formals(loaded$model)))
    for (name in names(presets)) {
      x <- presets[[name]]
      send("param", name, if (is.character(x)) encodeString(x, quote = '"') else if (is.logical(x)) tolower(x) else sprintf("%.17g", x))
    }
    send("done")
  }

  send("montemesh 1")
  flush(answers)
  while (length(line <- readLines(requests, 1, encoding = "UTF-8"))) {
    words <- strsplit(line, " ", fixed = TRUE)[[1]]
    switch(words[1],
      series = {
        seed <- as.integer(words[2])
        params <- list()
        outputs <- character()
        ready <- NULL
      },
      param = params[[words[2]]] <- simplified(from_json(sub("^param [^ ]* ", "", line))),
      output = {
        outputs <- c(outputs, sub("^output ", "", line))
        lone <- identical(outputs, "value")
      },
      # 10407 chooses L'Ecuyer-CMRG, with inversion for normals and rejection for sample(). R holds -2^31 as NA.
      stream = stream <- c(10407L, suppressWarnings(as.integer(words[-1]))),
      describe = describe(),
      run = run(as.numeric(words[2]), as.numeric(words[3]))
    )
    flush(answers)
  }
})
