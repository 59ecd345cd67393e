from p04_planning.planning import main

main()
