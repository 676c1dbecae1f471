code: vecadd.sass
