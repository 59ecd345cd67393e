from p06_structured_output.structured_output import main

main()
