profile: public
help: hpc@example.org
