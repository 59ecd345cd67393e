from p10_observability.observability import main

main()
