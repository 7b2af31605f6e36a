// Which of the mutations in a simulator is switched on: the number in MUTANT, or none.
package mutant_pkg;
  int chosen = $c32("getenv(\"MUTANT\") ? atoi(getenv(\"MUTANT\")) : 0");
endpackage
